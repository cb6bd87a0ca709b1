#pragma once

#include "kernels/core/team.hpp"

namespace droves::kernels {

/// `Lanes` neighbouring threads of a warp; see SerialTeam for the contract. As the teams of a warp stay in step, every
/// intrinsic takes the constant full mask, which needs no check for convergence.
template <int Lanes, bool InSharedMemory = false>
struct WarpTeam {
  static constexpr int lanes = Lanes;
  static constexpr bool in_shared_memory = InSharedMemory;
  static constexpr unsigned whole_warp = ~0U;

  static __device__ __forceinline__ int lane() { return threadIdx.x % Lanes; }
  static __device__ __forceinline__ void sync() { __syncwarp(); }

  /// Warps that are at the same stage share what the instruction cache holds. Any such call releases the others, and so
  /// does a warp's end, so they need not make equally many.
  static __device__ __forceinline__ void let_others_catch_up() {
    if constexpr (InSharedMemory) asm volatile("barrier.sync 0;" ::: "memory");
  }

  template <class Real>
  static __device__ __forceinline__ Real sum(Real x) {
    DROVES_UNROLL
    for (int distance = Lanes / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(whole_warp, x, distance);
    return x;
  }

  template <class Real>
  static __device__ __forceinline__ Real largest(Real x) {
    DROVES_UNROLL
    for (int distance = Lanes / 2; distance > 0; distance /= 2) x = larger(x, __shfl_xor_sync(whole_warp, x, distance));
    return x;
  }

  static __device__ __forceinline__ int claim(int count, int& used) {
    int through_mine = count;
    DROVES_UNROLL
    for (int distance = 1; distance < Lanes; distance *= 2) {
      const int before = __shfl_up_sync(whole_warp, through_mine, distance, Lanes);
      if (lane() >= distance) through_mine += before;
    }
    const int first = used + through_mine - count;
    used += __shfl_sync(whole_warp, through_mine, Lanes - 1, Lanes);
    return first;
  }

  static __device__ __forceinline__ int claim_if(bool wanted, int& used) {
    const unsigned votes = vote(wanted);
    const int slot = used + __popc(votes & ((1U << lane()) - 1));
    used += __popc(votes);
    return slot;
  }

  static __device__ __forceinline__ bool any(bool condition) { return vote(condition) != 0; }

  static __device__ __forceinline__ int most(int count) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(whole_warp, count);
#else
    DROVES_UNROLL
    for (int distance = Lanes; distance < 32; distance *= 2) {
      count = max(count, __shfl_xor_sync(whole_warp, count, distance));
    }
    return count;
#endif
  }

  static __device__ __forceinline__ bool any_in_step(bool condition) { return __any_sync(whole_warp, condition); }

 private:
  /// A bit for each lane of this team.
  static __device__ __forceinline__ unsigned vote(bool condition) {
    return (__ballot_sync(whole_warp, condition) >> (threadIdx.x % 32 - lane())) & (whole_warp >> (32 - Lanes));
  }
};

}  // namespace droves::kernels
