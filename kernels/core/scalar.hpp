#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define DROVES_INLINE __host__ __device__ __forceinline__
#define DROVES_LARGE DROVES_INLINE
#else
#define DROVES_INLINE inline __attribute__((always_inline))
// For a function that the CPU's compiler would spend minutes on if it were inlined everywhere. On the GPU a call
// would make the compiler doubt that a warp is in step, and guard every shuffle.
#define DROVES_LARGE __attribute__((noinline))
#endif

// An array stays in registers only if every loop over it is unrolled.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define DROVES_UNROLL _Pragma("unroll")
#define DROVES_UNROLL_BY_4 _Pragma("unroll 4")
#define DROVES_DO_NOT_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define DROVES_UNROLL
#define DROVES_UNROLL_BY_4
#define DROVES_DO_NOT_UNROLL
#else
#define DROVES_UNROLL _Pragma("GCC unroll 21")
#define DROVES_UNROLL_BY_4
#define DROVES_DO_NOT_UNROLL
#endif

namespace droves::kernels {

using std::abs;
using std::sqrt;

template <class Real>
inline constexpr Real pi = Real(3.14159265358979323846);

template <class Real>
inline constexpr Real epsilon = std::is_same_v<Real, float> ? Real(0x1p-23) : Real(0x1p-52);

/// Stands for "no limit". It is finite, so that multiplying it by zero is safe.
template <class Real>
inline constexpr Real boundless = Real(1e30);

template <class T>
DROVES_INLINE T smaller(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) return fmin(a, b);
#endif
  return b < a ? b : a;
}

template <class T>
DROVES_INLINE T larger(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) return fmax(a, b);
#endif
  return a < b ? b : a;
}

template <class T>
DROVES_INLINE T clamp(T x, T lowest, T highest) {
  return smaller(larger(x, lowest), highest);
}

/// x if `direction` is positive, and -x if it is negative. A CPU would guess a branch on that wrongly half of the time.
template <class Real>
DROVES_INLINE Real towards(Real direction, Real x) {
#ifdef __CUDA_ARCH__
  return direction > 0 ? x : -x;
#else
  return std::copysign(Real(1), direction) * x;
#endif
}

/// `?:` and `if`, for code that also serves numbers of several parts (quad.hpp).
template <class T>
DROVES_INLINE T choose(bool condition, T a, T b) {
  return condition ? a : b;
}

DROVES_INLINE bool anywhere(bool condition) { return condition; }

/// False for a NaN too.
template <class Real>
DROVES_INLINE bool within(Real x, Real bound) {
  return abs(x) <= bound;
}

/// Compensated summation (Kahan): adds `increment` to `value`, and keeps in `roundoff` what `value` cannot hold.
template <class T>
DROVES_INLINE void accumulate(T& value, T& roundoff, T increment) {
  const T wanted = increment + roundoff;
  const T sum = value + wanted;
  roundoff = wanted - (sum - value);
  value = sum;
}

template <class Real>
DROVES_INLINE Real inverse_sqrt(Real x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}

/// a b, which a GPU's compiler may not fuse with a sum. It chooses anew in each copy of some code, and which copy
/// serves a world may depend on the others in its warp.
template <class Real>
DROVES_INLINE Real unfused_product(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return __fmul_rn(a, b);
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

/// a / b, for a b that is far from the ends of its type's range.
template <class Real>
DROVES_INLINE Real quick_quotient(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) return __fdividef(a, b);
#endif
  return a / b;
}

DROVES_INLINE int count_ones(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

/// The place of the lowest bit that is set. There must be one.
DROVES_INLINE int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

template <class Real>
struct SinCos {
  Real sin;
  Real cos;
};

template <class Real>
DROVES_INLINE SinCos<Real> sin_cos(Real angle) {
#ifdef __CUDA_ARCH__
  // In half turns the range reduction is exact, so there is no slow path that costs registers and a stack.
  SinCos<Real> result;
  if constexpr (std::is_same_v<Real, float>) {
    sincospif(angle * (1 / pi<float>), &result.sin, &result.cos);
  } else {
    sincospi(angle * (1 / pi<double>), &result.sin, &result.cos);
  }
  return result;
#else
  return {std::sin(angle), std::cos(angle)};
#endif
}

}  // namespace droves::kernels
