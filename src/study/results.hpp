#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "study/chunks.hpp"
#include "study/result_folder.hpp"
#include "study/searching.hpp"

namespace droves::study {

/// What a command did.
struct Outcome {
  std::int64_t worlds = 0;     ///< of the study, or of its shard
  std::int64_t simulated = 0;  ///< by this command; the others were there
  std::int64_t steps = 0;      ///< of each world
  std::string summary{};       ///< the text of `summary.json`; empty after a shard
  std::string headline{};      ///< a few lines for the terminal
};

/// Writes the files of a finished study, and removes its chunks. `stored_hash` is what a replay should have ended with.
/// Without the `config`, the report has no pictures.
Outcome write_results(const ResultFolder& folder, const std::optional<Config>& config, Gathered gathered, int threads,
                      const Hooks& hooks, std::optional<std::uint64_t> stored_hash = {}, Searched searched = {});
/// The outcome of a folder that was finished before, whose last chunks it removes.
Outcome earlier_results(const ResultFolder& folder);

/// The rows of a folder's study, with all else that its analysis needs but the facts.
analysis::Study study_of(const std::filesystem::path& folder, const Manifest& manifest, Rows rows, int threads);

/// Those that a finished folder holds.
WorldRange stored_worlds(const std::filesystem::path& folder, const Manifest& manifest);
/// The hash of a world's final state, from a finished folder. Throws InputError.
std::uint64_t stored_hash(const std::filesystem::path& folder, const Manifest& manifest, std::int64_t world);

}  // namespace droves::study
