#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace droves::search {

/// Points with weights, which sum to the number of independent points that they are worth.
struct WeightedPoints {
  std::vector<std::vector<double>> points;
  std::vector<double> weights;
};

/// The distribution of one dimension under importance sampling: a mixture of the standard normal distribution and of
/// narrower ones at fixed places. The first always has a share, which bounds the weights.
struct Marginal {
  static constexpr int places = 27;

  double plain = 1;
  std::array<double, places> shares{};

  /// Follows the points as far as they show that the dimension matters.
  static Marginal fitted(const WeightedPoints& sample, int dimension);

  /// From a uniform and a standard normal number.
  [[nodiscard]] double draw(double uniform, double normal) const;
  /// Its density over the standard normal one.
  [[nodiscard]] double ratio(double z) const;
};

/// (dimensions), which are independent.
using Density = std::vector<Marginal>;

}  // namespace droves::search
