#include "search/worlds.hpp"

#include <algorithm>

namespace droves::search {

void Worlds::add(const std::vector<Origin>& origins, int level,
                 const std::function<std::vector<double>(std::int64_t)>& point_at) {
  const std::int64_t first = count();
  for (const Origin& origin : origins) {
    result.roots.push_back(origin.parent == count() ? origin.parent : result.roots[origin.parent]);
    result.origins.push_back(origin);
  }
  result.levels.resize(count(), level);
  const auto numbers = [&](std::int64_t from, std::int64_t count) {
    std::vector<double> all(count * problem.dimensions);
    for_each(count, [&](std::int64_t i) {
      const std::span row = std::span(all).subspan(i * problem.dimensions, problem.dimensions);
      std::ranges::copy(point_at(from + i - first), row.begin());
      to_uniform(row);
    });
    return all;
  };
  const std::vector<double> scores = origins.empty() ? std::vector<double>() : simulate_({first, origins, numbers});
  scores_.insert(scores_.end(), scores.begin(), scores.end());
}

void Worlds::draw(std::int64_t count, int level, std::uint32_t density) {
  const auto first = static_cast<std::uint32_t>(this->count());
  std::vector<Origin> origins(count);
  for (std::uint32_t i = 0; i < count; ++i)
    origins[i] = {first + i, first + i, 1, result.is_sudden && i % 2 == 1 ? 0 : density};
  add(origins, level, [&](std::int64_t i) { return result.point_of(first + static_cast<std::uint32_t>(i)); });
}

}  // namespace droves::search
