#pragma once

#include "kernels/study/watch.hpp"
#include "kernels/task/job.hpp"

namespace droves::kernels {

/// Returns synced.
template <class Team, class Real>
DROVES_INLINE void begin_study(Team team, const Episode<Real>& episode, const Study<Real>& study, std::int64_t step,
                               bool chosen) {
  const World<Real>& world = episode.world;
  const int metrics = episode.rewards();
  for_each(team, chosen ? metrics : 0, [&](int m) { world.slice(study.tallies, metrics)[m] = NAN; });
  std::uint32_t* const events = episode.task.steered.counts;
  for_each(team, chosen && events != nullptr ? SteeredEvents::kinds : 0,
           [&](int kind) { world.slice(events, SteeredEvents::kinds)[kind] = 0; });
  if (chosen && team.lane() == 0) {
    study.states[world.index()] = {};
    study.states[world.index()].began_at = step;
    episode.task.terminated[world.index()] = 0;
    episode.task.failure[world.index()] = 0;
  }
  begin_episode(team, episode, chosen, /*failed=*/false);
}

/// Notes the commands for as long as the outcome is open. Does not sync.
template <class Team, class Real>
DROVES_INLINE void note_commands(Team team, const Episode<Real>& episode, const Study<Real>& study,
                                 const Instant& instant, bool live) {
  const int count = episode.task.command_ranges.size;
  const bool notes = live && count > 0 && study.states[episode.world.index()].outcome == Outcome::open &&
                     instant.step < study.cadence.end;
  Real* noted = episode.world.slice(study.commands, 2 * (count + 1));
  for_each(team, notes ? count + 1 : 0, [&](int i) {
    noted[count + 1 + i] = i < count ? episode.commands()[i] : episode.memory()[episode.settings.memory.heading];
    if (instant.begins) noted[i] = noted[count + 1 + i];
  });
}

/// Before its first time and after its last, a trajectory stands still. Does not sync.
template <class Team, class Real>
DROVES_INLINE void follow(Team team, const Episode<Real>& episode, const Study<Real>& study, std::int64_t step) {
  const double time = static_cast<double>(step - study.states[episode.world.index()].began_at) * study.cadence.timestep;
  int row = 0;
  for (int later = study.times.size; later - row > 1;) {
    const int middle = (row + later) / 2;
    (study.times[middle] <= time + 1e-6 * study.cadence.timestep ? row : later) = middle;  // for rounding in either
  }
  const bool is_between = study.interpolates && row + 1 < study.times.size && time > study.times[row];
  const double share = is_between ? (time - study.times[row]) / (study.times[row + 1] - study.times[row]) : 0;

  const Commands<Real>& given = episode.world.batch().given;
  const double* commands = study.trajectory.data + std::int64_t{row} * study.followed.size;
  for_each(team, study.followed.size, [&](int c) {
    const auto [joint, command] = study.followed[c];
    const double change = is_between ? commands[study.followed.size + c] - commands[c] : 0;
    Real* array = command == JointCommand::target  ? given.target
                  : command == JointCommand::force ? given.force
                                                   : given.velocity_target;
    episode.world.slice(array, episode.model.joints)[joint] = Real(commands[c] + share * change);
  });
}

/// All that a study does between two launches of the step, but for its controller. A world that has failed or stopped
/// is left alone.
template <class Real>
struct StudyJob {
  Watch<Real> tables;
  Instant instant;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Study<Real>& study = tables.study;
    const Episode<Real> episode = tables.episode(model, world, instant.step);
    const bool chosen = world.present() && (instant.chosen == nullptr || instant.chosen[world.index()] != 0);
    const bool live = is_live(team, episode, study) && chosen;
    const bool begins = instant.begins && instant.counts;
    if (begins) mark_for_events(team, episode, live);
    if (!team.any_in_step(live)) return;
    if (begins) begin_study(team, episode, study, instant.step, chosen);
    if (instant.begins || instant.ends_action || instant.watches || instant.observes)
      look_at_state(team, episode, begins && live, instant.begins && instant.takes_commands && live);
    if (instant.ends_action && instant.counts) count_action(team, episode);
    const bool watches = instant.watches && instant.measures;
    // An episode's first commands come before its measurement, and later ones after that of the old ones' work.
    DROVES_DO_NOT_UNROLL
    for (int part = 0; part < 2; ++part) {
      if (part == 1 && watches && study.cadence.is_due(instant.step, study.cadence.measurement))
        measure(team, episode, study, instant.step, live);
      const bool draws = part == 0 ? begins : instant.ends_action && instant.measures;
      const bool takes = part == 0 && instant.takes_commands;
      if (draws) update_commands(team, episode, live);
      if (takes) take_custom_commands(team, episode, live);
      if (draws || takes) note_commands(team, episode, study, instant, live);
      team.sync();  // measuring may settle the outcome
    }
    if (watches) record_and_stop(team, episode, study, instant.step, live);
    if (!live || !instant.departs) return;
    if (instant.observes) observe(team, episode, /*after_action=*/!instant.begins, /*is_final=*/false);
    if (instant.follows) follow(team, episode, study, instant.step);
  }
};

}  // namespace droves::kernels
