#pragma once

#include <filesystem>

#include "analysis/analysis.hpp"
#include "search/search.hpp"
#include "study/manifest.hpp"

// Between the search for rare failures and a study's rows and files.
namespace droves::study {

/// What a finished search adds to the results.
struct Searched {
  std::optional<analysis::Search> figures;  ///< none if all its worlds are plain ones
  std::string lineage;                      ///< the bytes of `lineage.bin`
  std::vector<std::string> warnings;
};

search::Problem problem_of(const Config& config, int threads);

SteeredWorlds steer(const search::Batch& batch, WorldRange worlds);
/// The same for one world of a finished search. Throws InputError.
SteeredWorlds steer(const std::filesystem::path& folder, const Config& config, std::int64_t world);

/// As search::Simulate returns them.
std::vector<double> scores_of(const Rows& rows, const std::vector<ResultColumn>& columns);

/// Also fills in the rows' levels and weights.
Searched conclude(search::Result result, const Config& config, const Manifest& manifest, Rows& rows);

}  // namespace droves::study
