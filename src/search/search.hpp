#pragma once

#include "search/lineage.hpp"

// The search for rare failures, which knows nothing of simulators. Subset simulation follows the margins to the
// failures, and importance sampling then draws many worlds like those. Each gives an estimate, and the better one
// counts.
namespace droves::search {

struct Problem {
  std::uint64_t seed = 0;
  int dimensions = 0;
  int margins = 0;
  std::int64_t most_worlds = 0;
  int threads = 0;  ///< which do not change the result
};

/// Consecutive worlds to be simulated.
struct Batch {
  std::int64_t first = 0;
  std::span<const Origin> origins;
  /// (count, dimensions): the uniform numbers of some of them.
  std::function<std::vector<double>(std::int64_t first, std::int64_t count)> numbers;
};

/// Returns (worlds, 1 + margins): 1 if a world failed, and then its margins, each the smaller the nearer it came to
/// that.
using Simulate = std::function<std::vector<double>(const Batch&)>;

struct Result {
  Space space;
  std::vector<Origin> origins{};       ///< (worlds)
  std::vector<std::uint32_t> roots{};  ///< (worlds): the first ancestor; those with different ones are independent
  std::vector<int> levels{};           ///< (worlds); those of level 0 come first, and are a plain random sample
  /// (worlds): the probability that each stands for in the estimate that counts, or 0 if it has no part in that.
  std::vector<double> weights{};
  bool is_by_importance = false;
  double allowance = 1;                 ///< a factor on the upper bound, for ways to fail that the subsets never met
  std::vector<double> probabilities{};  ///< (levels of subsets): of coming as near as a level's worlds do
  std::vector<bool> is_usable{};        ///< (margins): it told the plain worlds apart
  /// The failures are not known to come gradually, so the margins may lead past most of them. Only the plain worlds,
  /// which are then also half of those of importance sampling, bound the rate from above.
  bool is_sudden = false;

  [[nodiscard]] bool is_plain(std::int64_t world) const {
    return origins[world].parent == world && origins[world].density == 0;
  }
  [[nodiscard]] std::vector<double> point_of(std::uint32_t world) const {
    return space.point_of(world, [&](std::uint32_t member) { return origins[member]; });
  }
};

/// It depends on the problem and on what `simulate` returns alone, so it can be taken up again from stored results.
Result search(const Problem& problem, const Simulate& simulate);

}  // namespace droves::search
