#pragma once

#include "kernels/study/study.hpp"
#include "kernels/task/terms.hpp"

namespace droves::kernels {

/// Takes in the value at `step`, which stands for all the time since the gauge's instant before.
DROVES_INLINE void tally(const Gauge& gauge, double value, std::int64_t step, double& result) {
  const std::int64_t before = gauge.every == 1 ? step - 1 : (step - 1) / gauge.every * gauge.every;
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

/// The first instant at which any condition of failure holds, or else all those of success, settles the outcome. A
/// success that holds from the start is nothing achieved, and must last or return by the end. For one lane.
template <class Real, class Source>
DROVES_INLINE void judge(const Episode<Real, Source>& episode, const Study<Real>& study, std::int64_t step) {
  const int conditions = episode.settings.terminations;
  StudyState& state = study.states[episode.world.index()];
  const bool is_open = state.outcome == Outcome::open;
  bool fails = false;
  bool succeeds = conditions > study.failures;
  bool could_succeed = succeeds;
  for (int t = 0; t < conditions; ++t) {
    const Gauge& gauge = study.gauges[t];
    const bool is_true = value_of(episode, episode.task.terms[t]) > 0;
    const bool holds = is_true && step >= gauge.first_step && study.cadence.is_due(step, gauge.every);
    if (is_open) episode.world.slice(episode.task.termination_terms, conditions)[t] = holds ? 1 : 0;
    fails |= holds && t < study.failures;
    succeeds &= holds || t < study.failures;
    could_succeed &= is_true || t < study.failures;
  }
  if (!is_open) {
    state.failed_later |= fails;
    return;
  }
  if (step == study.first_success_step) state.began_in_success = could_succeed;
  succeeds &= !state.began_in_success || step == study.cadence.end;
  state.settled_at = step;
  state.outcome = fails ? Outcome::failed : succeeds ? Outcome::succeeded : Outcome::open;
  episode.task.terminated[episode.world.index()] = fails ? 1 : 0;
}

/// Judges a world that is `live`, and adds to its metrics. Returns synced.
template <class Team, class Real, class Source>
DROVES_INLINE void measure(Team team, const Episode<Real, Source>& episode, const Study<Real>& study, std::int64_t step,
                           bool live) {
  const Task<Real>& task = episode.task;
  evaluate_items(team, episode, 0, task.items.size);
  if (live && team.lane() == 0) {
    StudyState& state = study.states[episode.world.index()];
    if (state.outcome != Outcome::failed) judge(episode, study, step);
    state.measured_at = step;
  }
  const int first = episode.settings.terminations;
  double* tallies = episode.world.slice(study.tallies, task.terms.size - first);
  for_each(team, live ? task.terms.size - first : 0, [&](int m) {
    const Term& term = task.terms[first + m];
    const Gauge& gauge = study.gauges[first + m];
    if (step >= gauge.first_step && study.cadence.is_due(step, gauge.every))
      tally(gauge, term.weight * value_of(episode, term), step, tallies[m]);
  });
  team.sync();
}

}  // namespace droves::kernels
