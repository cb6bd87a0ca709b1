#pragma once

#include <cassert>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define DROVES_INLINE __host__ __device__ __forceinline__
#define DROVES_LARGE DROVES_INLINE
// For a lambda so large that the compiler would call it. All that it captures would then lie on the stack, and the
// whole kernel would reach shared memory through generic pointers.
#define DROVES_LARGE_LAMBDA __attribute__((always_inline))
#else
#define DROVES_INLINE inline __attribute__((always_inline))
// For a function that the CPU's compiler would spend minutes on if it were inlined everywhere. On the GPU a call
// would make the compiler doubt that a warp is in step, and guard every shuffle.
#define DROVES_LARGE __attribute__((noinline))
#define DROVES_LARGE_LAMBDA
#endif

// For a function that is compiled once for all its callers, and for one that is kept out of its callers' way.
#ifdef __CUDACC__
#define DROVES_SEPARATE __device__ __noinline__
#define DROVES_RARE __host__ __device__ __noinline__
#else
#define DROVES_SEPARATE __attribute__((noinline))
#define DROVES_RARE DROVES_INLINE
#endif

// Builds that keep their asserts check every index into a table or the scratch, and poison scratch that is dead.
#if defined(NDEBUG) || defined(__CUDACC__)
#define DROVES_CHECKS false
#define DROVES_ASSERT(condition) static_cast<void>(0)
#else
#define DROVES_CHECKS true
#define DROVES_ASSERT(condition) assert(condition)
#endif

// An array stays in registers only if every loop over it is unrolled.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define DROVES_UNROLL _Pragma("unroll")
#define DROVES_UNROLL_BY_2 _Pragma("unroll 2")
#define DROVES_UNROLL_BY_4 _Pragma("unroll 4")
#define DROVES_DO_NOT_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define DROVES_UNROLL
#define DROVES_UNROLL_BY_2
#define DROVES_UNROLL_BY_4
#define DROVES_DO_NOT_UNROLL
#else
#define DROVES_UNROLL _Pragma("GCC unroll 21")
#define DROVES_UNROLL_BY_2
#define DROVES_UNROLL_BY_4
#define DROVES_DO_NOT_UNROLL
#endif

namespace droves::kernels {

using std::abs;
using std::atan2;
using std::ceil;
using std::sqrt;

#ifdef __CUDA_ARCH__
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// `Real` is float or double. In the formulas that both mappings share it may also be a vector of them (lanes.hpp).
template <class Real>
struct RealTraits {
  using Scalar = Real;
  using Integer = int;
};
template <class Real>
using ScalarOf = typename RealTraits<Real>::Scalar;
/// An integer in a record of Reals. In a vector it only keeps the place.
template <class Real>
using IntegerOf = typename RealTraits<Real>::Integer;
/// A record with this alignment can be read in pieces of 16 bytes.
template <class Real>
inline constexpr std::size_t record_alignment = alignof(Real) < 16 ? 16 : alignof(Real);
/// What comparing two Reals gives.
template <class Real>
using MaskOf = decltype(std::declval<Real>() < std::declval<Real>());

template <class Real>
inline constexpr Real pi = Real(3.14159265358979323846);

template <class Real>
inline constexpr Real epsilon = Real(std::is_same_v<ScalarOf<Real>, float> ? 0x1p-23 : 0x1p-52);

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

/// `?:` and `if`, for code that also serves vectors.
template <class T>
DROVES_INLINE T choose(bool condition, T a, T b) {
  return condition ? a : b;
}

DROVES_INLINE bool anywhere(bool condition) { return condition; }

/// `&&` and `||` for conditions that are cheaper to work out than to branch around.
template <class... Masks>
DROVES_INLINE auto all_hold(Masks... conditions) {
  return (... && conditions);
}

template <class... Masks>
DROVES_INLINE auto any_holds(Masks... conditions) {
  return (... || conditions);
}

/// False for a NaN too.
template <class Real>
DROVES_INLINE MaskOf<Real> within(Real x, Real bound) {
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
