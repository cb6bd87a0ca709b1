#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scene/sampling.hpp"
#include "search/search.hpp"
#include "simulator/study_batch.hpp"

namespace droves::analysis {

/// What the search for rare failures adds to its rows.
struct Search : search::Result {
  std::int64_t plain_worlds = 0;  ///< the first so many are a plain random sample
  bool is_blind = false;          ///< some condition had no usable margin
  std::vector<std::string> dimensions;
};

/// The rows of a study, or the one of a replay, and what is needed to read them.
struct Study {
  std::vector<ResultColumn> columns;
  Rows rows;  ///< its hashes and trajectories may be left out
  scene::Sampling sampling;
  std::optional<Search> search;  ///< if it went beyond plain worlds
  int threads = 0;  ///< for the analysis, whose result does not depend on them; 0 leaves the choice to OpenMP

  std::string title;   ///< the config's name
  std::string config;  ///< its text, with the overrides applied
  /// The JSON object with which `summary.json` begins: versions, device, precision, worlds, seed, what was studied,
  /// timing and warnings.
  std::string facts = "{}";
  /// The shell command that replays a world.
  std::function<std::string(std::int64_t world)> replay_command;
  /// The `data:` address of a small picture of a row's world at its end; empty if there is none.
  std::function<std::string(std::int64_t row)> picture;
};

struct Findings {
  std::string summary;   ///< the text of `summary.json`: the facts, and then the statistics
  std::string report;    ///< the text of `report.html`
  std::string headline;  ///< a few lines for the terminal; empty without an outcome or an unsettled step
};

Findings analyse(const Study& study);

}  // namespace droves::analysis
