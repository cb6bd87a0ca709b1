#pragma once

#include "kernels/core/warp_team.cuh"
#include "kernels/limbs/contact_list.hpp"
#include "kernels/limbs/pace.cuh"

namespace droves::kernels {

/// A record for each lane of a warp. Each 16 bytes of it are followed by the same of the other lanes.
template <class Record>
struct WarpCell {
  static_assert(alignof(Record) == 16);
  static constexpr int size = sizeof(Record) / 16;
  Piece<Record> pieces[size][32];
};

/// Each scratch is given by this lane's first 16 bytes, so that a lane's part of a cell is always the first.
template <class Real>
struct LaneMemory {
  const LimbBody<Real>* bodies;  ///< this limb's first
  const GroundProbe<Real>* probes;
  std::byte* fast;
  std::byte* scratch;
};

/// A warp; see VectorPack for the contract. The threads of one limb are neighbours, so that a line of scratch which
/// only the legs use is not spread over the arms' too.
template <class T, int limb_count>
class WarpPack {
 public:
  using Scalar = T;
  using Real = T;
  using Mask = bool;
  template <class Record>
  using Cell = WarpCell<Record>;
  static constexpr int width = 1;
  static constexpr int limbs = limb_count;
  static constexpr int worlds = 1;
  static constexpr bool has_many_registers = sizeof(T) == 4;
  static constexpr int worlds_in_warp = 32 / limbs;
  static constexpr unsigned whole_warp = ~0U;

  /// The lanes of one world, as a team.
  struct Team {
    static constexpr int lanes = limbs;
    static __device__ __forceinline__ int lane() { return threadIdx.x % 32 / worlds_in_warp; }
    static __device__ __forceinline__ bool any(bool condition) { return WarpPack::any(condition); }
  };

  /// A set of small numbers.
  class Flags {
   public:
    __device__ __forceinline__ bool has(int i) const { return (bits_ >> i & 1U) != 0; }
    __device__ __forceinline__ void add(int i, bool wanted) { bits_ |= static_cast<unsigned>(wanted) << i; }

   private:
    unsigned bits_ = 0;
  };

  __device__ __forceinline__ WarpPack(int first_world, int limb, const LaneMemory<T>& memory, Pace pace)
      : world_(first_world + threadIdx.x % worlds_in_warp), limb_(limb), memory_(memory), pace_(pace) {}

  __device__ __forceinline__ int world(int /*k*/) const { return world_; }
  __device__ __forceinline__ int limb(int /*k*/) const { return limbs == 1 ? 0 : limb_; }
  __device__ __forceinline__ bool is_among(unsigned set) const { return (set >> limb(0) & 1U) != 0; }
  static __device__ __forceinline__ void sync() { __syncwarp(); }
  template <int places>
  __device__ __forceinline__ void keep_pace(int place) const {
    pace_.keep<places>(place);
  }
  __device__ __forceinline__ void step_aside() const { pace_.leave(); }
  __device__ __forceinline__ void step_back() const { pace_.join(); }

  template <int flip>
  static __device__ __forceinline__ T beside(T x) {
    return __shfl_xor_sync(whole_warp, x, flip * worlds_in_warp);
  }
  static __device__ __forceinline__ T sum(T x) {
    DROVES_UNROLL
    for (int distance = worlds_in_warp; distance < 32; distance *= 2) x += __shfl_xor_sync(whole_warp, x, distance);
    return x;
  }
  static __device__ __forceinline__ T largest(T x) {
    DROVES_UNROLL
    for (int distance = worlds_in_warp; distance < 32; distance *= 2)
      x = larger(x, __shfl_xor_sync(whole_warp, x, distance));
    return x;
  }
  static __device__ __forceinline__ bool any(bool condition) {
    constexpr auto first_world = static_cast<unsigned>(whole_warp / ((1ULL << worlds_in_warp) - 1));
    return (__ballot_sync(whole_warp, condition) >> threadIdx.x % worlds_in_warp & first_world) != 0;
  }
  static __device__ __forceinline__ bool any_in_step(bool condition) { return __any_sync(whole_warp, condition); }

  template <class Work>
  static __device__ __forceinline__ void where(bool condition, Work work) {
    if (condition) work(true);
  }
  template <class Work>
  static __device__ __forceinline__ void for_slots(int first, T count, Work work) {
    DROVES_DO_NOT_UNROLL
    for (int i = first, end = static_cast<int>(count); i < end; ++i) work(i, true);
  }
  template <class Work>
  static __device__ __forceinline__ void for_bits(T number, Work work) {
    DROVES_DO_NOT_UNROLL
    for (auto left = static_cast<unsigned>(number); left != 0; left &= left - 1)
      work(true, [&](int /*k*/) { return lowest_bit(left); });
  }
  template <class Work>
  static __device__ __forceinline__ void each(bool condition, Work work) {
    if (condition) work(0);
  }
  template <class Work>
  static __device__ __forceinline__ void each_world(Work work) {
    work(Team{}, 0);
  }

  using WholeTeam = WarpTeam<32>;
  template <class Common, class Work>
  static __device__ __forceinline__ void as_one_team(bool condition, Common& common, Work work) {
    if (any_in_step(condition))
      work(0, *reinterpret_cast<Common*>(reinterpret_cast<float4*>(&common) - WholeTeam::lane()));
  }

  template <class Value>
  static __device__ __forceinline__ Value at(const Value& value, int /*k*/) {
    return value;
  }
  template <class Value>
  static __device__ __forceinline__ void put(Value& value, int /*k*/, const Value& own) {
    value = own;
  }
  template <class Of>
  static __device__ __forceinline__ T number(Of of) {
    return static_cast<T>(of(0));
  }
  template <class Of>
  static __device__ __forceinline__ bool holds(Of of) {
    return of(0);
  }
  template <template <class> class Record, class Of>
  static __device__ __forceinline__ Record<T> gather(Of of) {
    return fetch(of(0));
  }

  __device__ __forceinline__ const LimbBody<T>* bodies(int /*k*/) const { return memory_.bodies; }
  __device__ __forceinline__ const GroundProbe<T>* probes(int /*k*/) const { return memory_.probes; }

  template <class Scratch>
  __device__ __forceinline__ Scratch& fast_scratch() const {
    return *reinterpret_cast<Scratch*>(memory_.fast);
  }
  template <class Scratch>
  __device__ __forceinline__ Scratch& scratch() const {
    return *reinterpret_cast<Scratch*>(memory_.scratch);
  }
  template <class Record>
  static __device__ __forceinline__ Record load(const Cell<Record>& cell, int lanes_further = 0) {
    Piece<Record> pieces[Cell<Record>::size];
    DROVES_UNROLL
    for (int i = 0; i < Cell<Record>::size; ++i) pieces[i] = *(cell.pieces[i] + lanes_further);
    Record record;
    memcpy(&record, pieces, sizeof(Record));
    return record;
  }
  template <class Record>
  static __device__ __forceinline__ Record blank(const Cell<Record>& /*cell*/) {
    Record record;
    memset(&record, 0, sizeof(Record));
    return record;
  }
  template <class Record>
  static __device__ __forceinline__ void store(Cell<Record>& cell, const Record& record) {
    Piece<Record> pieces[Cell<Record>::size];
    memcpy(pieces, &record, sizeof(Record));
    DROVES_UNROLL
    for (int i = 0; i < Cell<Record>::size; ++i) cell.pieces[i][0] = pieces[i];
  }
  template <class Record>
  static __device__ __forceinline__ T& field(Cell<Record>& cell, T Record::*member) {
    Record any;
    const auto offset = reinterpret_cast<std::byte*>(&(any.*member)) - reinterpret_cast<std::byte*>(&any);
    return reinterpret_cast<T*>(cell.pieces[offset / 16])[offset % 16 / sizeof(T)];
  }
  template <class Record>
  static __device__ __forceinline__ auto& element(Cell<Record>& cell, unsigned i) {
    using Element = std::remove_extent_t<decltype(Record::elements)>;
    constexpr unsigned in_piece = 16 / sizeof(Element);
    return reinterpret_cast<Element*>(cell.pieces[i / in_piece])[i % in_piece];
  }
  template <class Record>
  __device__ __forceinline__ Record load_beside(const Cell<Record>& cell, int flip) const {
    return load_of_limb(cell, limb(0) ^ flip);
  }
  template <class Record>
  __device__ __forceinline__ Record load_scalar(const Cell<Record>& cell, int /*k*/, int flip) const {
    return load_beside(cell, flip);
  }
  template <class Record>
  __device__ __forceinline__ Record load_of_limb(const Cell<Record>& cell, int source) const {
    return load(cell, (source - limb(0)) * worlds_in_warp);
  }
  template <class Record, int room>
  static __device__ __forceinline__ void append(Cell<Record> (&list)[room], T& count, bool wanted,
                                                const Record& record) {
    if (wanted && count < room) store(list[static_cast<int>(count)], record);
    if (wanted) count += 1;
  }
  template <int room>
  static __device__ __forceinline__ ContactList<T> list_of(Cell<LimbContact<T>> (&list)[room], int /*k*/, int count) {
    return {reinterpret_cast<T*>(list), 1, ContactList<T>::group * 32, room, count};
  }

 private:
  int world_;
  int limb_;
  LaneMemory<T> memory_;
  Pace pace_;
};

}  // namespace droves::kernels
