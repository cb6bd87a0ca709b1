#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// A world of the search is a point z of standard normal numbers, one for each dimension, and a key for all its other
// random numbers. Its point follows from the seed and from the origins of its ancestors.
namespace droves::search {

/// As `lineage.bin` holds it.
struct Origin {
  std::uint32_t parent = 0;  ///< an earlier world, or itself if it was drawn plainly
  std::uint32_t key = 0;
  float step = 1;  ///< z = sqrt(1 - step^2) z_parent + step * noise, which leaves the normal distribution as it is
};

/// Takes a parent's point to that of its child `world`.
void move(std::span<double> point, std::uint64_t seed, std::uint32_t world, float step);

std::vector<double> point_of(std::uint32_t world, std::uint64_t seed, int dimensions,
                             const std::function<Origin(std::uint32_t)>& origin_of);

/// The probability below each number, strictly between 0 and 1.
void to_uniform(std::span<double> point);

}  // namespace droves::search
