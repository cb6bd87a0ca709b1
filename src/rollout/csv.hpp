#pragma once

#include <span>
#include <string>

#include "rollout/table.hpp"

namespace droves::rollout {

/// The first line of `worlds.csv`, with names quoted as RFC 4180 asks.
std::string csv_header(std::span<const std::string> names);

/// A line of `worlds.csv`. Each number has the fewest digits that read back exactly in `precision`, in any locale.
std::string csv_line(const Row& row, Precision precision);

}  // namespace droves::rollout
