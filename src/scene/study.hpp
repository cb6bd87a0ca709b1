#pragma once

#include <string>
#include <vector>

#include "kernels/study/tables.hpp"
#include "scene/task.hpp"

namespace droves::scene {

/// The trajectories that a study keeps.
struct Record {
  std::int64_t first_worlds = 0;       ///< so many,
  std::vector<std::int64_t> worlds{};  ///< and these, in rising order
  int every = 1;                       ///< [steps]
  std::vector<kernels::Signal> signals{};
  std::vector<std::string> names{};  ///< (signals)
};

/// A metric that is the smaller, the nearer a world came to failing in one way.
struct Margin {
  int condition = 0;
  std::string name;
};

/// What a study does with each world, besides stepping it.
struct Study {
  /// The config's task as a study needs it, or one made up: with the controller's actions and its one group of
  /// observations, if it has any, and with the conditions and metrics as its terminations and rewards.
  Task task;
  bool has_periods = false;            ///< something happens at each of the task's actions
  std::vector<kernels::Gauge> gauges;  ///< (terms)
  int failures = 0;
  int first_success_step = 0;   ///< as in kernels::Study
  std::vector<Margin> margins;  ///< the last of the metrics, for `sampling: rare`
  bool early_stop = false;
  int measure_every = 1;  ///< [steps]
  Record record;
  std::vector<std::string> condition_texts;   ///< (conditions): for the report
  std::vector<std::string> condition_places;  ///< (conditions): for messages
  std::vector<std::string> warnings;          ///< of what makes sense only outside a study
};

}  // namespace droves::scene
