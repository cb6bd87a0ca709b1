#include "search/lineage.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/episode/sampling.hpp"

namespace droves::search {

namespace {

enum Stream : std::uint32_t { noise, choices, parts };

kernels::RandomBits bits_for(std::uint64_t seed, std::uint32_t world, Stream stream, std::uint32_t index) {
  return kernels::random_bits({seed, world, 0}, kernels::Purpose::design, stream, index);
}

}  // namespace

// Not inlined, so that a replay runs the very instructions that the search did.
[[gnu::noinline]] void Space::move(std::span<double> point, std::uint32_t world, const Origin& origin) const {
  const double kept = std::sqrt(1 - double{origin.step} * origin.step);
  for (std::uint32_t d = 0; d < point.size(); ++d) {
    const double normal = kernels::normal(bits_for(seed, world, noise, d));
    point[d] = origin.density == 0 ? kept * point[d] + origin.step * normal
                                   : densities.at(origin.density - 1)[d].draw(
                                         kernels::uniform(bits_for(seed, world, parts, d).first), normal);
  }
}

std::vector<double> Space::point_of(std::uint32_t world, const std::function<Origin(std::uint32_t)>& origin_of) const {
  std::vector<std::uint32_t> line{world};
  while (origin_of(line.back()).parent < line.back()) line.push_back(origin_of(line.back()).parent);
  std::vector<double> point(dimensions);
  for (auto member = line.rbegin(); member != line.rend(); ++member) move(point, *member, origin_of(*member));
  return point;
}

double Space::chance(std::int64_t world, std::uint32_t choice) const {
  return kernels::uniform(bits_for(seed, static_cast<std::uint32_t>(world), choices, choice).first);
}

void to_uniform(std::span<double> point) {
  for (double& number : point) number = std::clamp(kernels::normal_probability(number), 0x1p-53, 1 - 0x1p-53);
}

}  // namespace droves::search
