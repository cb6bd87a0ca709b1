#pragma once

#include "search/worlds.hpp"

// Subset simulation (Au and Beck, 2001). Each level keeps the fifth of its worlds that came nearest to failing, and
// Markov chains that start from those, and stay at least as near, fill the next.
namespace droves::search {

struct Subsets {
  Weights weights;          ///< which sum to 1; none if it could not get beyond the plain worlds
  Weights nearest;          ///< those of the last level
  bool is_gradual = false;  ///< it found failures, and near misses that lead up to them
};

/// Starts from the worlds so far, which are plain ones, and stops before there are more than `most_worlds`. It notes
/// the levels and the usable margins in the result.
Subsets simulate_subsets(Worlds& worlds, std::int64_t most_worlds);

}  // namespace droves::search
