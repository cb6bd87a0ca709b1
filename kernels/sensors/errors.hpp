#pragma once

#include "kernels/sensors/tables.hpp"

namespace droves::kernels {

/// Standard normal, by the Box-Muller transform, in the step's own precision: a scan needs hundreds in every call.
template <class Real>
DROVES_INLINE Real coarse_normal(RandomBits bits) {
  const Real share = (coarse_symmetric<Real>(bits.first) + 1) / 2;
  return sqrt(-2 * std::log(share)) * sin_cos(pi<Real> * coarse_symmetric<Real>(bits.second)).cos;
}

/// The noise and the bias of one number of the readings. The bias is not stored, as its key lasts for the episode.
template <class Real>
DROVES_INLINE Real error_of(ColumnError<Real> deviations, RandomKey key, std::uint32_t step, int number) {
  Real error = 0;
  DROVES_DO_NOT_UNROLL
  for (int part = 0; part < 2; ++part) {
    const bool is_noise = part == 0;
    const Real deviation = is_noise ? deviations.noise : deviations.bias;
    if (deviation == 0) continue;
    const RandomBits bits = random_bits(key, is_noise ? Purpose::sensor_noise : Purpose::sensor_bias,
                                        is_noise ? step : 0, static_cast<std::uint32_t>(number));
    error += deviation * coarse_normal<Real>(bits);
  }
  return error;
}

}  // namespace droves::kernels
