#pragma once

#include <filesystem>

#include "study/chunks.hpp"

namespace droves::study {

/// Of all the numbers that `worlds.csv` has of these rows.
std::uint64_t hash_of(const Rows& rows, int threads);

/// Reads a finished study back, with its trajectories if they are wanted. Throws InputError if a file has been changed.
Gathered read_results(const std::filesystem::path& folder, const Manifest& manifest, bool with_trajectories,
                      int threads);

}  // namespace droves::study
