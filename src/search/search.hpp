#pragma once

#include "search/lineage.hpp"

// Subset simulation (Au and Beck, 2001). Each level keeps the fifth of its worlds that came nearest to failing, and
// Markov chains that start from those, and stay at least as near, fill the next. It knows nothing of simulators.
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
  std::vector<Origin> origins;  ///< (worlds)
  std::vector<int> levels;      ///< (worlds); those of level 0 come first, and are a plain random sample
  /// (worlds): the probability that each stands for. They sum to 1, and a move that was not accepted has 0.
  std::vector<double> weights;
  std::vector<double> probabilities;  ///< (levels): of coming as near as a level's worlds do
  std::vector<bool> is_usable;        ///< (margins): it told the plain worlds apart
  bool has_stalled = false;           ///< the margins stopped falling before failures were common
};

/// It depends on the problem and on what `simulate` returns alone, so it can be taken up again from stored results.
Result search(const Problem& problem, const Simulate& simulate);

}  // namespace droves::search
