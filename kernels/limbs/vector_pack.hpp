#pragma once

#include <limits>

#include "kernels/core/lanes.hpp"
#include "kernels/limbs/contact_list.hpp"

// A pack is the lanes that run in step, a lane for each limb of several worlds: the elements of a vector on the CPU, a
// warp on the GPU (warp_pack.cuh). A world with less to do idles, and no result may depend on that.
namespace droves::kernels {

/// A pack in the vector registers of a CPU. It documents what every pack offers.
template <class T, int lane_count, int limb_count>
class VectorPack {
 public:
  using Scalar = T;
  using Real = Lanes<T, lane_count>;
  using Mask = typename Real::Mask;
  /// A record in the scratch.
  template <class Record>
  using Cell = Record;
  /// The lanes that one thread runs. It knows them as k = 0, 1, and so on.
  static constexpr int width = lane_count;
  static constexpr int limbs = limb_count;
  static constexpr int worlds = width / limbs;
  /// Whether a thread can keep a short row in registers.
  static constexpr bool has_many_registers = false;

  /// A set of small numbers for each lane.
  class Flags {
   public:
    [[nodiscard]] DROVES_INLINE Mask has(int i) const {
      return Mask(bits_ << (8 * sizeof(T) - 1 - i) >> (8 * sizeof(T) - 1));
    }
    DROVES_INLINE void add(int i, Mask wanted) { bits_ |= wanted.bits & (typename Real::Integer{1} << i); }

   private:
    typename Real::Bits bits_{};
  };

  DROVES_INLINE VectorPack(int first_world, const LimbTables<T>& tables, std::byte* fast, std::byte* scratch)
      : first_world_(first_world), tables_(tables), fast_(fast), scratch_(scratch) {}

  [[nodiscard]] DROVES_INLINE int world(int k) const { return first_world_ + k / limbs; }
  [[nodiscard]] static constexpr DROVES_INLINE int limb(int k) { return k % limbs; }
  /// Whether the bit for the lane's limb is set.
  [[nodiscard]] static DROVES_INLINE Mask is_among(unsigned set) {
    return [&]<int... k>(std::integer_sequence<int, k...>) {
      return Mask(typename Real::Bits(
          (typename Real::Bits{(1 << limb(k))...} & static_cast<typename Real::Integer>(set)) != 0));
    }
    (Indices());
  }
  /// Makes each lane's earlier writes to memory visible to the others.
  static DROVES_INLINE void sync() {}
  /// May wait for other packs at one of some places in the step, so that they fetch their instructions together.
  template <int places>
  static DROVES_INLINE void keep_pace(int /*place*/) {}
  /// Between these two the others do not wait for it.
  static DROVES_INLINE void step_aside() {}
  static DROVES_INLINE void step_back() {}

  // Among the lanes of a world. All lanes must make the same sequence of these calls.

  /// `x` of limb number (the own xor `flip`).
  template <int flip>
  [[nodiscard]] static DROVES_INLINE Real beside(Real x) {
    return [&]<int... k>(std::integer_sequence<int, k...>) {
      return Real(__builtin_shufflevector(x.parts, x.parts, (k ^ flip)...));
    }
    (Indices());
  }
  /// The sum over the limbs, with the same bits in all.
  [[nodiscard]] static DROVES_INLINE Real sum(Real x) {
    return fold(x, [](Real a, Real b) { return a + b; });
  }
  [[nodiscard]] static DROVES_INLINE Real largest(Real x) {
    return fold(x, [](Real a, Real b) { return larger(a, b); });
  }
  [[nodiscard]] static DROVES_INLINE Mask any(Mask condition) {
    return largest(choose(condition, Real(1), Real(0))) > 0;
  }
  /// Whether it holds in any lane of the pack.
  [[nodiscard]] static DROVES_INLINE bool any_in_step(Mask condition) { return anywhere(condition); }

  // Within each lane. The functions that are passed must make none of the calls above.

  /// Calls `work(condition)`, perhaps not in the lanes where that is false. In those it must have no effect.
  template <class Work>
  static DROVES_INLINE void where(Mask condition, Work work) {
    if (anywhere(condition)) work(condition);
  }
  /// In that way, `work(i, i < count)` for each i from `first` on.
  template <class Work>
  static DROVES_INLINE void for_slots(int first, Real count, Work work) {
    for (int i = first; anywhere(count > i); ++i) work(i, count > i);
  }
  /// In that way, `work(live, bit_of)` for each bit that is set in a lane's whole number. `bit_of(k)` is its place.
  template <class Work>
  static DROVES_INLINE void for_bits(Real number, Work work) {
    using Bits = typename Real::Bits;
    for (Bits left = __builtin_convertvector(number.parts, Bits); anywhere(Mask(Bits(left != 0))); left &= left - 1) {
      // The exponent of the lowest bit, as a number.
      const Real lowest = larger(Real(__builtin_convertvector(left & -left, typename Real::Vector)), Real(1));
      const Bits places =
          (lowest.bits() >> (std::numeric_limits<T>::digits - 1)) - (std::numeric_limits<T>::max_exponent - 1);
      work(Mask(Bits(left != 0)), [&](int k) { return static_cast<int>(places[k]); });
    }
  }
  /// Calls scalar code, `work(k)`, for each lane in which a condition holds.
  template <class Work>
  static DROVES_INLINE void each(Mask condition, Work work) {
    for (std::uint32_t left = condition.lanes(); left != 0; left &= left - 1) work(lowest_bit(left));
  }
  /// Calls `work(team, k)` for each world, with a team of its lanes and one of them. `work` may use that team.
  template <class Work>
  static DROVES_INLINE void each_world(Work work) {
    for (int k = 0; k < width; k += limbs) work(SerialTeam{}, k);
  }

  using WholeTeam = SerialTeam;
  /// Calls `work(k, common)` in such teams, for at least the lanes where a condition holds, and it may use the team.
  /// `common` is a part of the scratch that is no cell.
  template <class Common, class Work>
  static DROVES_INLINE void as_one_team(Mask condition, Common& common, Work work) {
    each(condition, [&](int k) { work(k, common); });
  }

  // From scalars to lanes, and back.

  [[nodiscard]] static DROVES_INLINE T at(const Real& x, int k) { return reinterpret_cast<const T*>(&x)[k]; }
  [[nodiscard]] static DROVES_INLINE bool at(const Mask& condition, int k) {
    return (condition.lanes() >> k & 1U) != 0;
  }
  template <template <class> class Record>
  [[nodiscard]] static DROVES_INLINE Record<T> at(const Record<Real>& record, int k) {
    Record<T> own{};
    DROVES_UNROLL
    for (int i = 0; i < words<Record>; ++i)
      reinterpret_cast<T*>(&own)[i] = reinterpret_cast<const T*>(&record)[i * width + k];
    return own;
  }
  static DROVES_INLINE void put(Real& x, int k, T value) { reinterpret_cast<T*>(&x)[k] = value; }
  template <template <class> class Record>
  static DROVES_INLINE void put(Record<Real>& record, int k, const Record<T>& own) {
    DROVES_UNROLL
    for (int i = 0; i < words<Record>; ++i)
      reinterpret_cast<T*>(&record)[i * width + k] = reinterpret_cast<const T*>(&own)[i];
  }
  /// `of(k)` in each lane.
  template <class Of>
  [[nodiscard]] static DROVES_INLINE Real number(Of of) {
    return [&]<int... k>(std::integer_sequence<int, k...>) {
      return Real(typename Real::Vector{static_cast<T>(of(k))...});
    }
    (Indices());
  }
  template <class Of>
  [[nodiscard]] static DROVES_INLINE Mask holds(Of of) {
    return number(of) != 0;
  }
  /// The record `of(k)` in each lane. It is aligned to 16 bytes.
  template <template <class> class Record, class Of>
  [[nodiscard]] static DROVES_INLINE Record<Real> gather(Of of) {
    Record<Real> result;
    if constexpr (std::is_same_v<T, float>) {
      const float* records[width];
      DROVES_UNROLL
      for (int k = 0; k < width; ++k) records[k] = reinterpret_cast<const float*>(&of(k));
      DROVES_UNROLL
      for (int first = 0; first < words<Record>; first += 4) {
        Real columns[4];
        transpose(records, first, columns);
        DROVES_UNROLL
        for (int i = 0; i < 4; ++i) {
          if (first + i < words<Record>) Real::part(result, first + i) = columns[i].parts;
        }
      }
    } else {
      for (int k = 0; k < width; ++k) put<Record>(result, k, of(k));
    }
    return result;
  }

  // Lane k's first entries in two tables.

  [[nodiscard]] DROVES_INLINE const LimbBody<T>* bodies(int k) const { return tables_.bodies.data + limb(k); }
  [[nodiscard]] DROVES_INLINE const GroundProbe<T>* probes(int k) const { return tables_.probes.data + limb(k); }

  // The pack's scratch. Its records are reached through these functions alone.

  template <class Scratch>
  [[nodiscard]] DROVES_INLINE Scratch& fast_scratch() const {
    return *reinterpret_cast<Scratch*>(fast_);
  }
  template <class Scratch>
  [[nodiscard]] DROVES_INLINE Scratch& scratch() const {
    return *reinterpret_cast<Scratch*>(scratch_);
  }
  /// The record, or a copy that `store` takes back.
  template <class Record>
  [[nodiscard]] static DROVES_INLINE Record& load(Record& place) {
    return place;
  }
  /// The same, with any content.
  template <class Record>
  [[nodiscard]] static DROVES_INLINE Record& blank(Record& place) {
    return place;
  }
  template <class Record>
  static DROVES_INLINE void store(Record& place, const Record& record) {
    if (&place != &record) place = record;
  }
  /// One number of it.
  template <class Record>
  [[nodiscard]] static DROVES_INLINE Real& field(Record& place, Real Record::*member) {
    return place.*member;
  }
  /// One of its `elements`, of which a whole number fit 16 bytes.
  template <class Record>
  [[nodiscard]] static DROVES_INLINE auto& element(Record& place, int i) {
    return place.elements[i];
  }
  /// The record of limb number (the own xor `flip`).
  template <class Record>
  [[nodiscard]] static DROVES_INLINE Record load_beside(const Record& place, int flip) {
    Record result;
    DROVES_UNROLL
    for (std::size_t i = 0; i < sizeof(Record) / sizeof(Real); ++i) {
      Real x(Real::part(place, i));
      if constexpr (limbs > 1) x = (flip & 1) != 0 ? beside<1>(x) : x;
      if constexpr (limbs > 2) x = (flip & 2) != 0 ? beside<2>(x) : x;
      if constexpr (limbs > 4) x = (flip & 4) != 0 ? beside<4>(x) : x;
      Real::part(result, i) = x.parts;
    }
    return result;
  }
  /// The same for lane k alone.
  template <template <class> class Record>
  [[nodiscard]] static DROVES_INLINE Record<T> load_scalar(const Record<Real>& place, int k, int flip) {
    return at(place, k ^ flip);
  }
  /// The record of one limb.
  template <class Record>
  [[nodiscard]] static DROVES_INLINE Record load_of_limb(const Record& place, int source) {
    Record result;
    for (std::size_t i = 0; i < sizeof(Record) / sizeof(Real); ++i) {
      Real::part(result, i) = number([&](int k) { return Real::part(place, i)[k / limbs * limbs + source]; }).parts;
    }
    return result;
  }
  /// Where it is `wanted`, counts a record, and stores it if the list has room.
  template <class Record, int room>
  static DROVES_INLINE void append(Record (&list)[room], Real& count, Mask wanted, const Record& record) {
    const Real counts = count;
    for (Mask left = wanted && count < room; anywhere(left);) {
      const T slot = at(counts, lowest_bit(left.lanes()));
      const Mask here = left && counts == slot;
      list[static_cast<int>(slot)] = choose(here, record, list[static_cast<int>(slot)]);
      left = left && !here;
    }
    count += choose(wanted, Real(1), Real(0));
  }
  /// Lets scalar code append to lane k's list, which holds `count` already.
  template <int room>
  [[nodiscard]] static DROVES_INLINE ContactList<T> list_of(LimbContact<Real> (&list)[room], int k, int count) {
    return {reinterpret_cast<T*>(list) + k, width, ContactList<T>::group * width, room, count};
  }

 private:
  using Indices = std::make_integer_sequence<int, width>;

  /// Of a record without its padding, which is that of the scalar one at most.
  template <template <class> class Record>
  static constexpr int words = sizeof(Record<Real>) / sizeof(Real);

  template <class Combine>
  static DROVES_INLINE Real fold(Real x, Combine combine) {
    if constexpr (limbs > 1) x = combine(x, beside<1>(x));
    if constexpr (limbs > 2) x = combine(x, beside<2>(x));
    if constexpr (limbs > 4) x = combine(x, beside<4>(x));
    return x;
  }

  /// Four words of every fourth record, one record after the other.
  template <int count>
  static DROVES_INLINE auto concatenate(const float* const* records, int first) {
    if constexpr (count == 4) {
      return Lanes<float, 4>(*reinterpret_cast<const Lanes<float, 4>::Vector*>(*records + first));
    } else {
      const auto low = concatenate<count / 2>(records, first);
      const auto high = concatenate<count / 2>(records + count / 2, first);
      return [&]<int... k>(std::integer_sequence<int, k...>) {
        return Lanes<float, count>(__builtin_shufflevector(low.parts, high.parts, k...));
      }
      (std::make_integer_sequence<int, count>());
    }
  }

  /// Word `first` + i of all records to `columns[i]`, by shuffles within groups of four lanes.
  static DROVES_INLINE void transpose(const float* const* records, int first, Real* columns) {
    Real rows[4];
    DROVES_UNROLL
    for (int i = 0; i < 4; ++i) rows[i] = concatenate<width>(records + i, first);
    [&]<int... k>(std::integer_sequence<int, k...>) {
      const auto low = [](Real a, Real b) {
        return Real(__builtin_shufflevector(a.parts, b.parts, (k / 4 * 4 + k % 4 / 2 + k % 2 * width)...));
      };
      const auto high = [](Real a, Real b) {
        return Real(__builtin_shufflevector(a.parts, b.parts, (k / 4 * 4 + k % 4 / 2 + k % 2 * width + 2)...));
      };
      columns[0] = low(low(rows[0], rows[2]), low(rows[1], rows[3]));
      columns[1] = high(low(rows[0], rows[2]), low(rows[1], rows[3]));
      columns[2] = low(high(rows[0], rows[2]), high(rows[1], rows[3]));
      columns[3] = high(high(rows[0], rows[2]), high(rows[1], rows[3]));
    }
    (Indices());
  }

  int first_world_;
  const LimbTables<T>& tables_;
  std::byte* fast_;
  std::byte* scratch_;
};

}  // namespace droves::kernels
