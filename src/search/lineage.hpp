#pragma once

#include <functional>

#include "search/density.hpp"

// A world of the search is a point z of standard normal numbers, one for each dimension, and a key for all its other
// random numbers. Its point follows from the seed and from the origins of its ancestors.
namespace droves::search {

/// As `lineage.bin` holds it.
struct Origin {
  std::uint32_t parent = 0;  ///< an earlier world, or itself if it was drawn anew
  std::uint32_t key = 0;
  float step = 1;  ///< z = sqrt(1 - step^2) z_parent + step * noise, which leaves the normal distribution as it is
  std::uint32_t density = 0;  ///< if it is not 0, z is drawn from that of this number, counted from 1
};

/// All that the points follow from, but for the origins.
struct Space {
  std::uint64_t seed = 0;
  int dimensions = 0;
  std::vector<Density> densities{};

  /// Takes a parent's point to that of its child `world`.
  void move(std::span<double> point, std::uint32_t world, const Origin& origin) const;
  [[nodiscard]] std::vector<double> point_of(std::uint32_t world,
                                             const std::function<Origin(std::uint32_t)>& origin_of) const;
  /// Uniform in (0, 1), for a choice that is made for a world before it exists.
  [[nodiscard]] double chance(std::int64_t world, std::uint32_t choice) const;
};

/// The probability below each number, strictly between 0 and 1.
void to_uniform(std::span<double> point);

}  // namespace droves::search
