#pragma once

#include "kernels/study/tables.hpp"
#include "kernels/task/task.hpp"

namespace droves::kernels {

/// How often a study does what. Times are in steps, and a period of 0 is never.
struct Cadence {
  std::int64_t end = 0;
  double timestep = 0;  ///< [s]
  int action = 1;
  int measurement = 0;
  int record = 0;

  /// The end is an instant of everything.
  [[nodiscard]] DROVES_INLINE bool is_due(std::int64_t step, int every) const {
    return every == 1 || (every > 0 && (step % every == 0 || step == end));
  }
};

/// A study's tables and results on a device.
template <class Real>
struct Study {
  Cadence cadence;
  Table<Gauge> gauges;         ///< (terms)
  int failures = 0;            ///< so many of the task's terminations; the others make up success
  int first_success_step = 0;  ///< the first measurement at which all conditions of success have values
  bool stops_at_failure = false;
  bool stops_at_success = false;
  bool hides_status = false;  ///< a world that fails numerically is stopped, with its status put by
  Table<Signal> recorded;
  Table<FollowedCommand> followed;
  Table<double> times;       ///< (rows), rising [s]
  Table<double> trajectory;  ///< (rows, followed)
  bool interpolates = false;

  StudyState* states = nullptr;  ///< (worlds)
  double* tallies = nullptr;     ///< (worlds, metrics); a mean's is its integral, and times are in steps
  Real* commands =
      nullptr;  ///< (worlds, 2, commands + 1): the first, and the last before the outcome; each with the heading
  std::uint32_t* slots = nullptr;  ///< (worlds): 0, or 1 more than its place in `records`
  Real* records = nullptr;         ///< (slots, most_instants, recorded)
  std::int64_t most_instants = 0;
};

/// All that it takes to measure and record a study's worlds.
template <class Real>
struct Watch {
  Task<Real> task;
  Study<Real> study;

  template <class Source>
  [[nodiscard]] DROVES_INLINE Episode<Real, Source> episode(const Model<Real>& model, const Source& world,
                                                            std::int64_t step) const {
    const Cadence& cadence = study.cadence;
    return {model, world, task, static_cast<double>(step) * cadence.timestep,
            static_cast<double>((step + cadence.action - 1) % cadence.action + 1) * cadence.timestep};
  }
};

/// A moment between two steps, and what is due at it.
struct Instant {
  std::int64_t step = 0;
  bool begins = false;
  bool ends_action = false;
  bool watches = false;  ///< whatever the cadence has due; otherwise the step's own launch has seen to that
  bool observes = false;
  bool follows = false;                  ///< commands are taken from the trajectory
  const std::uint8_t* chosen = nullptr;  ///< (worlds), or null for all

  // Custom terms come between these parts of the work, which otherwise share a launch.
  bool counts = true;           ///< begins an episode, or counts an action
  bool measures = true;         ///< and draws the next commands, and records
  bool takes_commands = false;  ///< the custom ones, and whatever events have written
  bool departs = true;          ///< observes, or follows the trajectory
};

}  // namespace droves::kernels
