#pragma once

#include "analysis/effects.hpp"

// A few events are too few for groups, so they are judged by where they lie in the order of a parameter's values.
namespace droves::analysis {

/// The worlds that have an event, or lack one, if those are a few among many; otherwise none.
std::vector<std::int64_t> few_events_of(const Response& response);

/// Sets the effect's chance, and by that whether it is clear and its direction. `parameters` is as for
/// `measure_effect`.
void judge_by_crowding(std::span<const double> parameter, std::span<const std::int64_t> events,
                       const Response& response, std::int64_t parameters, Effect& effect);

}  // namespace droves::analysis
