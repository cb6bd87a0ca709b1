#pragma once

#include <cstring>
#include <utility>
#include "kernels/core/scalar.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

// A vector register of the CPU as a Real, so that the formulas serve many lanes at once.
namespace droves::kernels {

#if defined(__AVX512F__)
constexpr std::size_t register_bytes = 64;
#elif defined(__AVX__)
constexpr std::size_t register_bytes = 32;
#else
constexpr std::size_t register_bytes = 16;
#endif

/// A number in each of `width` lanes. Every operation rounds as its scalar twin does, or more exactly where the
/// compiler fuses a product with a sum, so a lane's result does not depend on the processor's maker or on the other
/// lanes.
template <class T, int width>
struct Lanes {
  using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from an alias in a template.
  typedef T Vector __attribute__((vector_size(width * sizeof(T))));
  typedef Integer Bits __attribute__((vector_size(width * sizeof(T))));
  // NOLINTEND(modernize-use-using)

  /// The compiler splits the sums and products of such a vector, but it would compare and choose lane by lane.
  static constexpr bool spans_registers = sizeof(Vector) > register_bytes;
  using Half = Lanes<T, (width + 1) / 2>;

  /// A condition in each lane.
  struct Mask {
    Bits bits{};  ///< all set where it holds

    Mask() = default;
    DROVES_INLINE Mask(bool all) : bits(Bits{} - Integer{all}) {}
    DROVES_INLINE explicit Mask(Bits set) : bits(set) {}
    friend DROVES_INLINE Mask operator&&(Mask a, Mask b) { return Mask(a.bits & b.bits); }
    friend DROVES_INLINE Mask operator||(Mask a, Mask b) { return Mask(a.bits | b.bits); }
    friend DROVES_INLINE Mask operator!(Mask a) { return Mask(~a.bits); }
    friend DROVES_INLINE bool anywhere(Mask a) { return a.lanes() != 0; }

    /// A bit for each lane in which it holds.
    [[nodiscard]] DROVES_INLINE std::uint32_t lanes() const {
      if constexpr (spans_registers)
        return half<typename Half::Mask>(*this, 0).lanes() | half<typename Half::Mask>(*this, 1).lanes() << width / 2;
#ifdef __AVX512DQ__
      if constexpr (is_floats(16)) return _mm512_movepi32_mask(reinterpret_cast<__m512i>(bits));
#endif
#ifdef __AVX__
      if constexpr (is_floats(8)) return _mm256_movemask_ps(reinterpret_cast<__m256>(bits));
#endif
#ifdef __SSE2__
      if constexpr (is_floats(4)) return _mm_movemask_ps(reinterpret_cast<__m128>(bits));
      if constexpr (is_doubles(2)) return _mm_movemask_pd(reinterpret_cast<__m128d>(bits));
#endif
      std::uint32_t set = 0;
      for (int k = 0; k < width; ++k) set |= bits[k] & 1U << k;
      return set;
    }

    /// For a record that consists of Lanes.
    template <class Record>
    requires(sizeof(Record) > sizeof(Vector)) friend DROVES_INLINE Record
        choose(Mask condition, const Record& a, const Record& b) {
      Record result;
      DROVES_UNROLL
      for (std::size_t i = 0; i < sizeof(Record) / sizeof(Vector); ++i) {
        part(result, i) = select(condition, Lanes(part(a, i)), Lanes(part(b, i))).parts;
      }
      return result;
    }
  };

  Vector parts;

  Lanes() = default;
  template <class Number>
  requires std::is_arithmetic_v<Number>
  constexpr DROVES_INLINE Lanes(Number all) : Lanes(static_cast<T>(all), std::make_index_sequence<width>()) {}
  DROVES_INLINE explicit Lanes(Vector each) : parts(each) {}

  /// The i-th of a record that consists of Lanes.
  template <class Record>
  static DROVES_INLINE auto& part(Record& record, std::size_t i) {
    return reinterpret_cast<std::conditional_t<std::is_const_v<Record>, const Lanes, Lanes>*>(&record)[i].parts;
  }

  friend DROVES_INLINE Lanes operator+(Lanes a, Lanes b) { return Lanes(a.parts + b.parts); }
  friend DROVES_INLINE Lanes operator-(Lanes a, Lanes b) { return Lanes(a.parts - b.parts); }
  friend DROVES_INLINE Lanes operator-(Lanes a) { return Lanes(-a.parts); }
  friend DROVES_INLINE Lanes operator*(Lanes a, Lanes b) { return Lanes(a.parts * b.parts); }
  friend DROVES_INLINE Lanes operator/(Lanes a, Lanes b) { return Lanes(a.parts / b.parts); }
  DROVES_INLINE void operator+=(Lanes b) { parts += b.parts; }
  DROVES_INLINE void operator-=(Lanes b) { parts -= b.parts; }
  DROVES_INLINE void operator*=(Lanes b) { parts *= b.parts; }

  friend DROVES_INLINE Mask operator==(Lanes a, Lanes b) {
    if constexpr (spans_registers) return joined<Mask>(a.low() == b.low(), a.high() == b.high());
    return Mask(Bits(a.parts == b.parts));
  }
  friend DROVES_INLINE Mask operator!=(Lanes a, Lanes b) {
    if constexpr (spans_registers) return !(a == b);
    return Mask(Bits(a.parts != b.parts));
  }
  friend DROVES_INLINE Mask operator<(Lanes a, Lanes b) {
    if constexpr (spans_registers) return joined<Mask>(a.low() < b.low(), a.high() < b.high());
    return Mask(Bits(a.parts < b.parts));
  }
  friend DROVES_INLINE Mask operator<=(Lanes a, Lanes b) {
    if constexpr (spans_registers) return joined<Mask>(a.low() <= b.low(), a.high() <= b.high());
    return Mask(Bits(a.parts <= b.parts));
  }
  friend DROVES_INLINE Mask operator>(Lanes a, Lanes b) { return b < a; }
  friend DROVES_INLINE Mask operator>=(Lanes a, Lanes b) { return b <= a; }
  friend DROVES_INLINE Lanes choose(Mask condition, Lanes a, Lanes b) { return select(condition, a, b); }

  friend DROVES_INLINE Lanes abs(Lanes a) { return Lanes(reinterpret_cast<Vector>(a.bits() & ~Lanes(-0.0).bits())); }
  friend DROVES_INLINE Lanes towards(Lanes direction, Lanes x) { return choose(direction > 0, x, -x); }

  friend DROVES_INLINE Lanes smaller(Lanes a, Lanes b) {
    if constexpr (spans_registers) return joined<Lanes>(smaller(a.low(), b.low()), smaller(a.high(), b.high()));
#ifdef __AVX512F__
    if constexpr (is_floats(16)) return Lanes(_mm512_maskz_min_ps(0xFFFF, b.parts, a.parts));
#endif
#ifdef __AVX__
    if constexpr (is_floats(8)) return Lanes(_mm256_min_ps(b.parts, a.parts));
#endif
#ifdef __SSE2__
    if constexpr (is_floats(4)) return Lanes(_mm_min_ps(b.parts, a.parts));
    if constexpr (is_doubles(2)) return Lanes(_mm_min_pd(b.parts, a.parts));
#endif
    return choose(b < a, b, a);
  }

  friend DROVES_INLINE Lanes larger(Lanes a, Lanes b) {
    if constexpr (spans_registers) return joined<Lanes>(larger(a.low(), b.low()), larger(a.high(), b.high()));
#ifdef __AVX512F__
    if constexpr (is_floats(16)) return Lanes(_mm512_maskz_max_ps(0xFFFF, b.parts, a.parts));
#endif
#ifdef __AVX__
    if constexpr (is_floats(8)) return Lanes(_mm256_max_ps(b.parts, a.parts));
#endif
#ifdef __SSE2__
    if constexpr (is_floats(4)) return Lanes(_mm_max_ps(b.parts, a.parts));
    if constexpr (is_doubles(2)) return Lanes(_mm_max_pd(b.parts, a.parts));
#endif
    return choose(a < b, b, a);
  }

  friend DROVES_INLINE Lanes sqrt(Lanes a) {
    if constexpr (spans_registers) return joined<Lanes>(sqrt(a.low()), sqrt(a.high()));
#ifdef __AVX512F__
    if constexpr (is_floats(16)) return Lanes(_mm512_maskz_sqrt_ps(0xFFFF, a.parts));
#endif
#ifdef __AVX__
    if constexpr (is_floats(8)) return Lanes(_mm256_sqrt_ps(a.parts));
#endif
#ifdef __SSE2__
    if constexpr (is_floats(4)) return Lanes(_mm_sqrt_ps(a.parts));
    if constexpr (is_doubles(2)) return Lanes(_mm_sqrt_pd(a.parts));
#endif
    for (int k = 0; k < width; ++k) a.parts[k] = std::sqrt(a.parts[k]);
    return a;
  }

  friend DROVES_INLINE Lanes ceil(Lanes a) {
    for (int k = 0; k < width; ++k) a.parts[k] = std::ceil(a.parts[k]);
    return a;
  }
  friend DROVES_INLINE Lanes atan2(Lanes y, Lanes x) {
    for (int k = 0; k < width; ++k) y.parts[k] = std::atan2(y.parts[k], x.parts[k]);
    return y;
  }

  static DROVES_INLINE Lanes select(Mask condition, Lanes a, Lanes b) {
    // Before AVX there is no instruction for it.
    if constexpr (register_bytes == 16)
      return Lanes(reinterpret_cast<Vector>((condition.bits & a.bits()) | (~condition.bits & b.bits())));
    return Lanes(condition.bits < 0 ? a.parts : b.parts);
  }

  [[nodiscard]] DROVES_INLINE Bits bits() const { return reinterpret_cast<Bits>(parts); }

 private:
  template <std::size_t... k>
  constexpr DROVES_INLINE Lanes(T all, std::index_sequence<k...> /*lanes*/) : parts{(static_cast<void>(k), all)...} {}

  static constexpr bool is_floats(int count) { return std::is_same_v<T, float> && width == count; }
  static constexpr bool is_doubles(int count) { return std::is_same_v<T, double> && width == count; }

  template <class Part, class Whole>
  static DROVES_INLINE Part half(const Whole& whole, int which) {
    return reinterpret_cast<const Part*>(&whole)[which];
  }
  [[nodiscard]] DROVES_INLINE Half low() const { return half<Half>(*this, 0); }
  [[nodiscard]] DROVES_INLINE Half high() const { return half<Half>(*this, 1); }
  template <class Whole, class Part>
  static DROVES_INLINE Whole joined(Part low, Part high) {
    Whole whole;
    reinterpret_cast<Part*>(&whole)[0] = low;
    reinterpret_cast<Part*>(&whole)[1] = high;
    return whole;
  }
};

template <class T, int width>
struct RealTraits<Lanes<T, width>> {
  using Scalar = T;
  using Integer = Lanes<T, width>;
};

/// In f32 within about an ulp, up to 4096 rad. The angle is brought to within pi/4 by quarter turns, which are taken
/// off in three pieces so that the first two are exact; the series then need five terms each.
template <class T, int width>
DROVES_INLINE SinCos<Lanes<T, width>> sin_cos(Lanes<T, width> angle) {
  using Real = Lanes<T, width>;
  if constexpr (std::is_same_v<T, double>) {
    SinCos<Real> each{};
    for (int k = 0; k < width; ++k) {
      each.sin.parts[k] = std::sin(angle.parts[k]);
      each.cos.parts[k] = std::cos(angle.parts[k]);
    }
    return each;
  } else {
    constexpr float rounder = 0x1.8p23F;  // adding it leaves a whole number in the lowest bits
    const Real shifted = angle * (2 / pi<float>)+rounder;
    const Real turns = shifted - rounder;
    constexpr double first = 0x1.92p0;
    constexpr double second = 0x1.fb4p-12;
    const Real x = angle - turns * first - turns * second - turns * (pi<double> / 2 - first - second);
    const Real xx = x * x;
    const Real sin = x + x * xx * (-1.0F / 6 + xx * (1.0F / 120 + xx * (-1.0F / 5040 + xx * (1.0F / 362880))));
    const Real cos =
        1 + xx * (-0.5F + xx * (1.0F / 24 + xx * (-1.0F / 720 + xx * (1.0F / 40320 - xx * (1.0F / 3628800)))));
    const typename Real::Mask odd((shifted.bits() & 1) != 0);
    const typename Real::Mask opposite((shifted.bits() & 2) != 0);
    const SinCos<Real> turned{choose(odd, cos, sin), choose(odd, -sin, cos)};
    return {choose(opposite, -turned.sin, turned.sin), choose(opposite, -turned.cos, turned.cos)};
  }
}

}  // namespace droves::kernels
