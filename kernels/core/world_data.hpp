#pragma once

#include "kernels/core/batch.hpp"
#include "kernels/core/table.hpp"

namespace droves::kernels {

/// One world's part of a batch.
template <class Real>
class WorldData {
 public:
  /// Lanes that have no world of their own go through the motions on another, which is then not `present`, and write
  /// nothing to it. Past the end of the batch that is the last one.
  DROVES_INLINE WorldData(const Batch<Real>& batch, int index, bool wanted = true)
      : batch_(batch), index_(smaller(index, batch.worlds - 1)), present_(wanted && index < batch.worlds) {}

  [[nodiscard]] DROVES_INLINE const Batch<Real>& batch() const { return batch_; }
  [[nodiscard]] DROVES_INLINE int index() const { return index_; }
  [[nodiscard]] DROVES_INLINE bool present() const { return present_; }

  /// The one way to read what may vary by world.
  template <class T>
  [[nodiscard]] DROVES_INLINE const T& value(const WorldTable<T>& table, int i = 0) const {
    return table.of(index_)[i];
  }
  /// This world's part of an array that has `width` entries for each.
  template <class T>
  [[nodiscard]] DROVES_INLINE T* slice(T* array, int width) const {
    return array + std::int64_t{index_} * width;
  }
  [[nodiscard]] DROVES_INLINE Counters& counters() const { return batch_.counters[index_]; }
  [[nodiscard]] DROVES_INLINE WarmStart<Real>* warm() const { return slice(batch_.warm, batch_.warm_capacity); }
  [[nodiscard]] DROVES_INLINE RandomKey& random_key() const { return batch_.keys[index_]; }
  /// Its index among all worlds, of which the batch may be a part.
  [[nodiscard]] DROVES_INLINE std::uint32_t number() const {
    return batch_.first_world + static_cast<std::uint32_t>(index_);
  }

  [[nodiscard]] DROVES_INLINE Flight<Real>& flight(int tree, int trees) const {
    return slice(batch_.flights, trees)[tree];
  }

 private:
  const Batch<Real>& batch_;
  int index_;
  bool present_;
};

}  // namespace droves::kernels
