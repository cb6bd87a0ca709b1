#pragma once

#include "kernels/core/random.hpp"
#include "kernels/episode/draw.hpp"

// A world's samples. They are worked out in double for both precisions, so that those get the same.
namespace droves::kernels {

/// Each bit of the result depends on all bits of `x`. The constants are those of SplitMix64.
DROVES_INLINE std::uint64_t mixed(std::uint64_t x) {
  x = (x ^ x >> 30U) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27U) * 0x94D049BB133111EBU;
  return x ^ x >> 31U;
}

/// The place of `index` in a random order of `count` things. A Feistel network permutes the next power of 4, and is
/// applied until it gives a number below the count. The last shift makes all places exactly as likely.
DROVES_INLINE std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, RandomBits key) {
  constexpr std::uint64_t rounds = 8;
  unsigned half = 1;
  while (half < 32 && count > std::uint64_t{1} << 2 * half) ++half;
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  do {
    DROVES_DO_NOT_UNROLL
    for (std::uint64_t round = 0; round < rounds; ++round) {
      const std::uint64_t right = index & mask;
      index = right << half | ((index >> half ^ mixed(key.first + (round << 32U | right))) & mask);
    }
  } while (index >= count);
  return (index + key.second % count) % count;
}

/// One coordinate of a Sobol point under Owen's scrambling: each bit is flipped or not, at random, by those above it.
DROVES_INLINE std::uint64_t scrambled_sobol(const std::uint32_t* directions, std::uint64_t index, RandomBits key) {
  std::uint64_t point = 0;
  for (; index != 0; index >>= 1U, ++directions) point ^= (index & 1U) != 0 ? *directions : 0;
  std::uint64_t flips = 0;
  DROVES_DO_NOT_UNROLL
  for (unsigned bit = 0; bit < sobol_bits; ++bit) {
    const std::uint64_t above = (point | std::uint64_t{1} << unsigned{sobol_bits}) >> (bit + 1);
    flips |= (mixed(key.first + above * 0x9E3779B97F4A7C15U) >> 63U) << bit;
  }
  return point ^ flips;
}

/// A start that is drawn again, in a later `round`, leaves the design. `given` is the world's row of a Steering, or
/// null.
DROVES_INLINE double unit_sample(const Design& design, const Draw& draw, RandomKey key, std::uint32_t round,
                                 const double* given) {
  if (given != nullptr && round == 0) return given[draw.dimension];
  if (!draw.at_reset) key.episode = 0;
  const std::uint64_t own = random_bits(key, Purpose::draw, draw.stream, round).first;
  if (design.kind == DesignKind::random || round > 0 || key.world >= design.worlds) return uniform(own);
  const std::uint64_t index = key.world / design.groups;
  key.world = static_cast<std::uint32_t>(key.world % design.groups);
  const RandomBits common = random_bits(key, Purpose::design, draw.stream, 0);
  if (design.kind == DesignKind::sobol) {
    return uniform(scrambled_sobol(&design.directions[draw.dimension * sobol_bits], index, common) << 32U | own >> 32U);
  }
  const std::uint64_t strata = (design.worlds - key.world + design.groups - 1) / design.groups;
  return (static_cast<double>(shuffled(index, strata, common)) + uniform(own)) / static_cast<double>(strata);
}

DROVES_INLINE double normal_probability(double x) { return std::erfc(-x * 0.70710678118654752) / 2; }

/// Starts from formula 26.2.23 of Abramowitz and Stegun, which is within 4.5e-4, and takes two steps of Halley's
/// method.
DROVES_INLINE double normal_quantile(double probability) {
  const double tail = larger(smaller(probability, 1 - probability), 1e-300);
  const double t = sqrt(-2 * std::log(tail));
  double x = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < 2; ++i) {
    const double step = (normal_probability(x) - tail) * 2.5066282746310002 * std::exp(x * x / 2);
    x -= step / (1 + x * step / 2);
  }
  return probability < 0.5 ? x : -x;
}

/// The u of draw `d`, which follows a Gaussian copula if it is correlated.
DROVES_INLINE double blended_sample(const Design& design, const Table<Draw>& draws, int d, RandomKey key,
                                    std::uint32_t round, const double* given) {
  const Draw& draw = draws[d];
  double sum = 0;
  DROVES_DO_NOT_UNROLL
  for (int b = 0; b < larger(draw.blends, 1); ++b) {
    const Blend blend = draw.blends == 0 ? Blend{1, d} : design.blends[draw.first_blend + b];
    const Draw& source = draws[blend.draw];
    const double u = unit_sample(design, source, key, source.places == draw.places ? round : 0, given);
    if (draw.blends == 0) return u;
    sum += blend.weight * normal_quantile(u);
  }
  return normal_probability(sum);
}

DROVES_INLINE double sample(const Design& design, const Table<Draw>& draws, int d, RandomKey key, std::uint32_t round,
                            const double* given) {
  const Draw& draw = draws[d];
  double x = draw.law == Law::grid ? 0 : blended_sample(design, draws, d, key, round, given);
  if (draw.law == Law::exponential || draw.law == Law::normal) {
    x = draw.low + (draw.high - draw.low) * x;
    x = draw.law == Law::normal ? normal_quantile(x) : std::exp(x);
  } else if (draw.law != Law::uniform) {
    const std::uint32_t place = draw.law == Law::grid
                                    ? key.world / draw.stride % draw.values
                                    : smaller(static_cast<std::uint32_t>(x * draw.values), draw.values - 1);
    x = design.values[draw.first_value + static_cast<int>(place)];
  }
  const double value = clamp(draw.offset + draw.gain * x, draw.lowest, draw.highest);
  return draw.is_whole ? std::floor(value) : value;
}

}  // namespace droves::kernels
