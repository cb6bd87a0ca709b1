#pragma once

#define R123_USE_SSE 0  // Philox needs none, and the headers for it are slow to compile
#include <Random123/philox.h>

#include "kernels/core/scalar.hpp"

namespace droves::kernels {

enum class Purpose : std::uint32_t {
  draw,
  control,
  sensor_noise,
  sensor_bias,
  observation_noise,
  observation_bias,
  encoder_bias,
  command,
  push,
  curriculum,
  design,
  motion,
  image
};

/// Names one world's episode. Random numbers are a function of it and of what they are for, and have no state.
struct RandomKey {
  std::uint64_t seed;
  std::uint32_t world;
  std::uint32_t episode;
};

struct RandomBits {
  std::uint64_t first;
  std::uint64_t second;
};

/// `index` is below 2^24.
DROVES_INLINE RandomBits random_bits(RandomKey key, Purpose purpose, std::uint32_t stream, std::uint32_t index) {
  const philox4x32_ctr_t counter{{key.world, key.episode, stream, static_cast<std::uint32_t>(purpose) << 24U | index}};
  const philox4x32_key_t seed{{static_cast<std::uint32_t>(key.seed), static_cast<std::uint32_t>(key.seed >> 32U)}};
  const philox4x32_ctr_t bits = philox4x32_R(10, counter, seed);
  return {std::uint64_t{bits.v[0]} << 32U | bits.v[1], std::uint64_t{bits.v[2]} << 32U | bits.v[3]};
}

/// Uniform in (0, 1), in steps of 2^-52.
DROVES_INLINE double uniform(std::uint64_t bits) { return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52; }

/// Uniform in (-1, 1), in steps of 2^-22, so that both precisions get the same number.
template <class Real>
DROVES_INLINE Real coarse_symmetric(std::uint64_t bits) {
  return (static_cast<Real>(static_cast<std::uint32_t>(bits >> 41U)) + Real(0.5)) * Real(0x1p-22) - 1;
}

/// Standard normal, by the Box-Muller transform.
DROVES_INLINE double normal(RandomBits bits) {
  return sqrt(-2 * std::log(uniform(bits.first))) * sin_cos(2 * pi<double> * uniform(bits.second)).cos;
}

}  // namespace droves::kernels
