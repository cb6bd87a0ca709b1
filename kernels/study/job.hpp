#pragma once

#include "kernels/study/measure.hpp"
#include "kernels/task/job.hpp"

namespace droves::kernels {

/// A world that has failed is stopped, with its status put by, so that nothing that a controller does later adds to
/// that.
template <class Team, class Real>
DROVES_INLINE bool is_live(Team team, const Episode<Real>& episode) {
  const World<Real>& world = episode.world;
  const std::uint32_t bits = world.present() ? world.batch().status[world.index()] : stopped;
  team.sync();
  if (bits != 0 && bits < stopped && team.lane() == 0) {
    episode.task.failure[world.index()] = bits;
    world.batch().status[world.index()] = stopped;
  }
  return bits == 0;
}

/// Returns synced.
template <class Team, class Real>
DROVES_INLINE void begin_study(Team team, const Episode<Real>& episode, const Study<Real>& study) {
  const World<Real>& world = episode.world;
  const int metrics = episode.rewards();
  for_each(team, world.present() ? metrics : 0, [&](int m) { world.slice(study.tallies, metrics)[m] = NAN; });
  if (world.present() && team.lane() == 0) {
    study.states[world.index()] = {};
    episode.task.terminated[world.index()] = 0;
    episode.task.failure[world.index()] = 0;
  }
  begin_episode(team, episode, world.present());
}

/// Adds an instant to the record of a world that is `wanted` and has one. Returns synced.
template <class Team, class Real>
DROVES_INLINE void record(Team team, const Episode<Real>& episode, const Study<Real>& study, bool wanted) {
  const std::int64_t slot = wanted ? study.slots[episode.world.index()] : 0;
  int& count = study.states[episode.world.index()].recorded;
  for_each(team, slot > 0 ? study.recorded.size : 0, [&](int i) {
    study.records[((slot - 1) * study.most_instants + count) * study.recorded.size + i] =
        read(episode, fetch(study.recorded[i]));
  });
  team.sync();
  if (slot > 0 && team.lane() == 0) ++count;
}

/// Does not sync.
template <class Team, class Real>
DROVES_INLINE void follow(Team team, const Episode<Real>& episode, const Study<Real>& study, const Instant& instant) {
  const Commands<Real>& given = episode.world.batch().given;
  const double* row = study.trajectory.data + std::int64_t{instant.row} * study.followed.size;
  for_each(team, study.followed.size, [&](int c) {
    const auto [joint, command] = study.followed[c];
    const double change = instant.share == 0 ? 0 : row[study.followed.size + c] - row[c];
    Real* array = command == JointCommand::target  ? given.target
                  : command == JointCommand::force ? given.force
                                                   : given.velocity_target;
    episode.world.slice(array, episode.model.joints)[joint] = Real(row[c] + instant.share * change);
  });
}

/// All that a study does between two steps, but for its controller. A world that has failed or stopped is left alone.
template <class Real>
struct StudyJob {
  Task<Real> task;
  Study<Real> study;
  Instant instant;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Episode<Real> episode{model, world, task, instant.time, instant.action_time};
    const bool live = is_live(team, episode);
    const bool begins = instant.step == 0;
    if (!team.any_in_step(live)) return;
    current_motions(team, model, world);
    if (begins) begin_study(team, episode, study);
    if (instant.ends_action) count_action(team, episode);
    const auto renew_commands = [&] {
      for_each(team, live ? task.command_groups.size : 0, [&](int g) { update_commands(episode, g); });
      team.sync();
    };
    if (begins) renew_commands();
    if (instant.measures) measure(team, episode, study, instant.step, live);
    if (instant.ends_action) renew_commands();  // what was measured is the work of the old ones

    const bool stops = live && study.early_stop && study.states[world.index()].outcome != Outcome::open;
    if (study.records != nullptr) record(team, episode, study, live && (instant.records || stops));
    if (stops && team.lane() == 0) world.batch().status[world.index()] = stopped;
    if (live && instant.observes) observe(team, episode, /*after_action=*/!begins, /*is_final=*/false);
    if (live && instant.row != none) follow(team, episode, study, instant);
  }
};

}  // namespace droves::kernels
