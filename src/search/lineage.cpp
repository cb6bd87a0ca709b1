#include "search/lineage.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/episode/sampling.hpp"

namespace droves::search {

// Not inlined, so that a replay runs the very instructions that the search did.
[[gnu::noinline]] void move(std::span<double> point, std::uint64_t seed, std::uint32_t world, float step) {
  const double kept = std::sqrt(1 - double{step} * step);
  for (std::uint32_t d = 0; d < point.size(); ++d)
    point[d] = kept * point[d] +
               step * kernels::normal(kernels::random_bits({seed, world, 0}, kernels::Purpose::design, 0, d));
}

std::vector<double> point_of(std::uint32_t world, std::uint64_t seed, int dimensions,
                             const std::function<Origin(std::uint32_t)>& origin_of) {
  std::vector<std::uint32_t> line{world};
  while (origin_of(line.back()).parent < line.back()) line.push_back(origin_of(line.back()).parent);
  std::vector<double> point(dimensions);
  for (auto member = line.rbegin(); member != line.rend(); ++member)
    move(point, seed, *member, origin_of(*member).step);
  return point;
}

void to_uniform(std::span<double> point) {
  for (double& number : point) number = std::clamp(kernels::normal_probability(number), 0x1p-53, 1 - 0x1p-53);
}

}  // namespace droves::search
