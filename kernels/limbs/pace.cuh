#pragma once

namespace droves::kernels {

/// Keeps the warps of a block near each other in the code. A step is larger than an SM's instruction cache, so warps
/// that run together fetch it once, and warps that drift apart fetch it once each. No result depends on this.
///
/// It is a barrier that a warp may leave and join again, so that a slow step holds up no other. Whole warps call it.
class Pace {
 public:
  /// The whole block calls it. `word` is in shared memory.
  __device__ __forceinline__ explicit Pace(unsigned* word) : word_(word) {
    if (threadIdx.x == 0) *word_ = blockDim.x / 32 * member;
    __syncthreads();
  }

  /// The members meet at each of some `places` in turn. Waits for them if this is the next, and otherwise goes on to
  /// catch up with them.
  template <unsigned places>
  __device__ __forceinline__ void keep(unsigned place) const {
    // All lanes follow each branch, or the compiler would doubt that they are in step afterwards.
    const auto add = [&](unsigned count) { return __shfl_sync(~0U, leads() ? atomicAdd(word_, count) : 0, 0) + count; };
    if (places > 1 && __any_sync(~0U, add(0) / meeting % places != place)) return;
    unsigned seen = add(1);
    for (const unsigned own = seen / meeting; __any_sync(~0U, seen / meeting == own); seen = add(0)) {
      const unsigned waiting = seen % member;
      if (__any_sync(~0U, waiting < seen % meeting / member)) {
        __nanosleep(100);  // leaves the scheduler to a warp that has work
      } else if (leads()) {
        atomicCAS(word_, seen, seen - waiting + meeting);
      }
    }
  }
  __device__ __forceinline__ void leave() const {
    if (leads()) atomicSub(word_, member);
  }
  __device__ __forceinline__ void join() const {
    if (leads()) atomicAdd(word_, member);
  }

 private:
  // The word counts the warps that wait, and in multiples of these the members and the meetings so far.
  static constexpr unsigned member = 1U << 8U;
  static constexpr unsigned meeting = 1U << 16U;

  static __device__ __forceinline__ bool leads() { return threadIdx.x % 32 == 0; }

  unsigned* word_;
};

}  // namespace droves::kernels
