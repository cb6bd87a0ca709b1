#pragma once

#include "kernels/study/study.hpp"
#include "kernels/task/terms.hpp"

namespace droves::kernels {

/// Takes in the value at `step`, which stands for all the time since the instant `before`.
DROVES_INLINE void tally(const Gauge& gauge, double value, std::int64_t before, std::int64_t step, double& result) {
  if (step < gauge.first_step) return;
  const bool is_first = step == 0 || before < gauge.first_step;
  switch (gauge.reduction) {
    case Reduction::final:
      result = value;
      break;
    case Reduction::min:
      result = is_first ? value : smaller(result, value);
      break;
    case Reduction::max:
      result = is_first ? value : larger(result, value);
      break;
    case Reduction::first_time:
      if (value != 0 && !(result >= 0)) result = static_cast<double>(step);
      break;
    default:
      result = (is_first ? 0 : result) + value * static_cast<double>(step - larger(before, gauge.first_step));
  }
}

/// The first instant at which any condition of failure holds, or else all those of success, settles the outcome. For
/// one lane.
template <class Real>
DROVES_INLINE void judge(const Episode<Real>& episode, const Study<Real>& study, std::int64_t step) {
  const int conditions = episode.settings.terminations;
  const int index = episode.world.index();
  bool fails = false;
  bool succeeds = conditions > study.failures;
  for (int t = 0; t < conditions; ++t) {
    const bool holds = step >= study.gauges[t].first_step && value_of(episode, episode.task.terms[t]) > 0;
    episode.world.slice(episode.task.termination_terms, conditions)[t] = holds ? 1 : 0;
    fails |= holds && t < study.failures;
    succeeds &= holds || t < study.failures;
  }
  study.states[index].settled_at = step;
  study.states[index].outcome = fails ? Outcome::failed : succeeds ? Outcome::succeeded : Outcome::open;
  episode.task.terminated[index] = fails ? 1 : 0;
}

/// Judges a world that is `live`, and adds to its metrics. Returns synced.
template <class Team, class Real>
DROVES_INLINE void measure(Team team, const Episode<Real>& episode, const Study<Real>& study, std::int64_t step,
                           bool live) {
  const Task<Real>& task = episode.task;
  StudyState& state = study.states[episode.world.index()];
  const std::int64_t before = live ? state.measured_at : 0;
  evaluate_items(team, episode, 0, task.terms.size);
  if (live && team.lane() == 0) {
    if (state.outcome == Outcome::open) judge(episode, study, step);
    state.measured_at = step;
  }
  const int first = episode.settings.terminations;
  double* tallies = episode.world.slice(study.tallies, task.terms.size - first);
  for_each(team, live ? task.terms.size - first : 0, [&](int m) {
    const Term& term = task.terms[first + m];
    tally(study.gauges[first + m], term.weight * value_of(episode, term), before, step, tallies[m]);
  });
  team.sync();
}

}  // namespace droves::kernels
