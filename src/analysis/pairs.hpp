#pragma once

#include <optional>

#include "analysis/ranking.hpp"

// Whether two parameters act together, from the mean response in each of 4 x 4 cells.
namespace droves::analysis {

inline constexpr int contrasts_of_a_pair = 9;

/// A grouping with its groups joined into at most four.
struct Quarters {
  std::vector<std::uint8_t> quarter;  ///< (worlds)
  std::array<Interval, 4> ranges;
};

/// Of the first so many worlds.
Quarters quarters_of(const Grouping& grouping, std::size_t worlds);

/// Nothing unless some contrast is `threshold` times its standard error. It leaves the parameters to the caller.
std::optional<Interaction> measure_interaction(const Quarters& a, const Quarters& b, const Response& response,
                                               double threshold);

}  // namespace droves::analysis
