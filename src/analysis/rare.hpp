#pragma once

#include "analysis/statistics.hpp"

namespace droves::analysis {

/// Replaces the figures on failure, which are of the plain worlds, by those of the whole search.
void weigh_failures(const Study& study, const Parameters& parameters, Statistics& statistics);

/// The chance of an event, from all the rows that have it. Where the margins cannot be trusted, or the search found too
/// little, the upper bound is that of the plain worlds.
Rate weighted_rate(const Study& study, const std::vector<std::int64_t>& rows);

/// Sorts the worlds that failed, which are in order, by where they lie from the ordinary ones. The likeliest way comes
/// first.
std::vector<Way> ways_to_fail(const Study& study, const std::vector<std::int64_t>& rows);

}  // namespace droves::analysis
