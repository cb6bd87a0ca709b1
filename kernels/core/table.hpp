#pragma once

#include "kernels/core/scalar.hpp"

namespace droves::kernels {

/// Stands for the ground, or for no body, shape or other index at all.
inline constexpr int none = -1;
/// Stands for whatever a link touches.
inline constexpr int anything = -2;

#ifdef __CUDACC__
/// 16 bytes of a record. The compiler takes minutes to piece doubles together from floats.
template <class Record>
struct PieceOf {
  using Type = float4;
};
template <template <class> class Record>
struct PieceOf<Record<double>> {
  using Type = double2;
};
template <template <class, int> class Record, int size>
struct PieceOf<Record<double, size>> {
  using Type = double2;
};
template <class Record>
using Piece = typename PieceOf<Record>::Type;
#endif

#ifdef __CUDA_ARCH__
/// A copy of a record, read in 16-byte pieces; left alone, the compiler reads many field by field.
template <class T>
DROVES_INLINE T fetch(const T& record) {
  static_assert(alignof(T) == 16);
  Piece<T> pieces[sizeof(T) / 16];
  DROVES_UNROLL
  for (unsigned i = 0; i < sizeof(T) / 16; ++i) pieces[i] = reinterpret_cast<const Piece<T>*>(&record)[i];
  T copy;
  memcpy(&copy, pieces, sizeof(T));
  return copy;
}

/// The same where the compiler would still split the pieces. It must be told if the record is in shared memory.
template <bool in_shared, class T>
requires std::is_same_v<Piece<T>, float4> DROVES_INLINE T fetch_whole(const T& record) {
  uint4 pieces[sizeof(T) / 16];
  DROVES_UNROLL
  for (unsigned i = 0; i < sizeof(T) / 16; ++i) {
    const uint4* from = reinterpret_cast<const uint4*>(&record) + i;
    uint4& to = pieces[i];
    if constexpr (in_shared) {
      asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                   : "r"(static_cast<unsigned>(__cvta_generic_to_shared(from)))
                   : "memory");
    } else {
      asm volatile("ld.v4.b32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(to.x), "=r"(to.y), "=r"(to.z), "=r"(to.w)
                   : "l"(from)
                   : "memory");
    }
  }
  T copy;
  memcpy(&copy, pieces, sizeof(T));
  return copy;
}

template <bool in_shared, class T>
DROVES_INLINE T fetch_whole(const T& record) {
  return fetch(record);
}

#else
/// The record itself, which the CPU reads best field by field.
template <class T>
DROVES_INLINE const T& fetch(const T& record) {
  return record;
}

template <bool in_shared, class T>
DROVES_INLINE const T& fetch_whole(const T& record) {
  return record;
}

#endif

/// A table that all worlds share.
template <class T>
struct Table {
  const T* data = nullptr;
  int size = 0;

  DROVES_INLINE const T& operator[](int i) const {
    DROVES_ASSERT(i >= 0 && i < size);
    return data[i];
  }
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
