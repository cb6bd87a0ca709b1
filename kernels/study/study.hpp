#pragma once

#include "kernels/study/tables.hpp"
#include "kernels/task/task.hpp"

namespace droves::kernels {

/// A study's tables and results on a device.
template <class Real>
struct Study {
  Table<Gauge> gauges;  ///< (terms)
  int failures = 0;     ///< so many of the task's terminations; the others make up success
  bool early_stop = false;
  Table<Signal> recorded;
  Table<FollowedCommand> followed;
  Table<double> trajectory;  ///< (rows, followed)

  StudyState* states = nullptr;    ///< (worlds)
  double* tallies = nullptr;       ///< (worlds, metrics); a mean's is its integral, and times are in steps
  std::uint32_t* slots = nullptr;  ///< (worlds): 0, or 1 more than its place in `records`
  Real* records = nullptr;         ///< (slots, most_instants, recorded)
  std::int64_t most_instants = 0;
};

/// A moment between two steps, and what is due at it.
struct Instant {
  std::int64_t step = 0;
  double time = 0;  ///< as in Episode
  double action_time = 1;
  bool ends_action = false;
  bool measures = false;
  bool records = false;
  bool observes = false;
  int row = none;    ///< of the trajectory, if commands are taken from it
  double share = 0;  ///< of the next row
};

}  // namespace droves::kernels
