#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "simulator/study_batch.hpp"

// Each number has the fewest digits that read back exactly in `precision`, in any locale. NaN is an empty cell.
namespace droves::study {

/// Names are quoted as RFC 4180 asks. One that a spreadsheet would take for a formula or a number gets a `'` before it.
std::string csv_header(std::span<const std::string> names);

/// The lines of `worlds.csv` for so many of the rows, from the one at `first` on.
std::string csv_rows(const Rows& rows, std::size_t first, std::size_t count, Precision precision);
/// A line for each instant: the world, and then `width` values.
std::string csv_trajectory(const Trajectory& trajectory, std::size_t width, Precision precision);

}  // namespace droves::study
