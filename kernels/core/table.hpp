#pragma once

#include "kernels/core/scalar.hpp"

namespace droves::kernels {

/// A table that all worlds share.
template <class T>
struct Table {
  const T* data = nullptr;
  int size = 0;

  DROVES_INLINE const T& operator[](int i) const { return data[i]; }
};

/// A table that may vary by world. If it does not, its stride is 0 and all worlds read one copy.
template <class T>
struct WorldTable {
  T* data = nullptr;
  int stride = 0;

  [[nodiscard]] DROVES_INLINE T* of(int world) const { return data + std::int64_t{world} * stride; }
  [[nodiscard]] DROVES_INLINE bool varies() const { return stride != 0; }
};

}  // namespace droves::kernels
