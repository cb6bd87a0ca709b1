#pragma once

#include <filesystem>

#include "droves/simulator.hpp"
#include "rollout/launches.hpp"
#include "rollout/summary.hpp"

namespace droves::rollout {

struct RunSettings {
  std::filesystem::path folder;
  bool overwrite = false;  ///< whether earlier results in the folder may be replaced
};

/// Simulates the config's duration under its `control`, and writes `worlds.csv` and `summary.json`.
/// An unusable folder throws InputError before the first step.
Summary run(Simulator& simulator, const RunSettings& settings, const Progress& progress);

}  // namespace droves::rollout
