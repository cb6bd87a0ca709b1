#pragma once

#include "kernels/core/table.hpp"

namespace droves::kernels {

/// How x follows from a number u that is uniform in (0, 1), with w = low + (high - low) u.
enum class Law : int {
  uniform,      ///< x = u
  exponential,  ///< x = exp w
  normal,       ///< x is the quantile w of the standard normal distribution
  choice,       ///< x is one of the draw's values
  grid,         ///< x is its value (world / stride) mod values, and u is not used
};

/// sample = offset + gain * x.
struct Draw {
  double offset = 0, gain = 0;
  double low = 0, high = 0;
  double lowest = 0, highest = 0;  ///< of the sample
  Law law = Law::uniform;
  std::uint32_t stream = 0;
  int dimension = 0;  ///< of a Sobol sequence
  int first_value = 0;
  std::uint32_t values = 0;
  std::uint32_t stride = 1;
  bool is_whole = false;  ///< rounded down
  bool at_reset = true;
  int places = none;    ///< the tree whose starting pose it is part of
  int writable = none;  ///< if users may write it
  int first_blend = 0;
  int blends = 0;  ///< 0 unless it is correlated with others
};

/// A correlated draw's u is the normal probability of a weighted sum of the normal quantiles of some draws' own u.
struct Blend {
  double weight = 0;
  int draw = 0;
};

/// The search for rare failures chooses each world's u itself. Without it, all are null.
struct Steering {
  const double* numbers = nullptr;      ///< (worlds, width): by a draw's dimension, and then those of a task's events
  const std::uint32_t* keys = nullptr;  ///< (worlds): takes the place of the world's index in all other random numbers
  int width = 0;
};

enum class DesignKind : int { random, latin_hypercube, sobol };

inline constexpr int sobol_bits = 32;

/// How the worlds' u relate to each other. World k is point k / groups of the design k mod groups. Designs are
/// independent of each other, and each episode has new ones.
struct Design {
  DesignKind kind = DesignKind::random;
  std::uint64_t worlds = 1;
  std::uint64_t groups = 1;
  Table<std::uint32_t> directions{};  ///< (dimensions, sobol_bits)
  Table<double> values{};             ///< of choices and grids
  Table<Blend> blends{};
};

}  // namespace droves::kernels
