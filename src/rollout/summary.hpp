#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "droves/simulator.hpp"
#include "rollout/failures.hpp"
#include "rollout/statistics.hpp"

namespace droves::rollout {

/// What a run found.
struct Summary {
  std::int64_t steps = 0;  ///< of each world
  double simulation_seconds = 0;
  double writing_seconds = 0;   ///< of `worlds.csv`
  double steps_per_second = 0;  ///< of all worlds together
  Failures failures;
  std::vector<std::string> column_names;
  std::vector<Statistics> columns;  ///< over the worlds without a status bit
};

/// The text of `summary.json`.
std::string summary_json(const Simulator& simulator, const Summary& summary);

}  // namespace droves::rollout
