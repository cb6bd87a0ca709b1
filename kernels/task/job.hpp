#pragma once

#include "kernels/query/common.hpp"
#include "kernels/task/commands.hpp"
#include "kernels/task/motion_start.hpp"
#include "kernels/task/observations.hpp"
#include "kernels/task/outcome.hpp"
#include "kernels/task/written_state.hpp"

namespace droves::kernels {

/// Forgets the last episode of a world that was just reset. Returns synced.
template <class Team, class Real>
DROVES_INLINE void begin_episode(Team team, const Episode<Real>& episode, bool chosen, bool failed) {
  const TaskSettings& settings = episode.settings;
  const Model<Real>& model = episode.model;
  const World<Real>& world = episode.world;
  Real* memory = episode.memory();
  for_each(team, chosen ? settings.memory.size : 0, [&](int i) { memory[i] = 0; });
  for_each(team, chosen ? settings.timers : 0, [&](int i) { episode.timers()[i] = 0; });
  team.sync();
  if (settings.motion.command != none) start_on_motion(team, episode, chosen, failed);
  for_each(team, chosen ? model.joints : 0, [&](int j) {
    memory[settings.memory.encoder_biases + j] =
        Real(settings.encoder_bias) * (1 - model.frames[j].slides) * episode.symmetric(Purpose::encoder_bias, 0, j);
    memory[settings.memory.earlier_velocities + j] = world.slice(world.batch().v, model.nv)[model.frames[j].v_index];
  });
  if (chosen && team.lane() == 0) {
    episode.counters() = {};
    episode.counters().next_push = episode.end_of(settings.pushes.interval, push_event());
    episode.task.episode_steps[world.index()] = 0;
  }
  team.sync();
}

/// Tells the custom events which worlds have begun. Does not sync.
template <class Team, class Real>
DROVES_INLINE void mark_for_events(Team team, const Episode<Real>& episode, bool begins) {
  const Task<Real>& task = episode.task;
  for_each(team, episode.world.present() ? task.events.size : 0,
           [&](int e) { task.customs[task.events[e]].flags[episode.world.index()] = begins ? 1 : 0; });
}

/// Brings the bodies' motions and the sensors up to date with the batch's state: as after a reset in a world that
/// `restarts`, and after a user's writing in one that `renews`. Returns synced.
template <class Team, class Real>
DROVES_INLINE void look_at_state(Team team, const Episode<Real>& episode, bool restarts, bool renews) {
  const bool written = team.any_in_step(renews) && forget_last_step(team, episode, renews);
  load_state(team, episode.model, episode.world);
  forward_kinematics(team, episode.model, episode.world);
  if (episode.task.sensors.any() && team.any_in_step(restarts || renews)) {
    const Occasion occasion = !renews ? Occasion::step : written ? Occasion::written : Occasion::unwritten;
    read_sensors(team, episode.model, episode.world, episode.task.sensors, {restarts || renews, 0, 0, 1, occasion});
  }
  if (renews && team.lane() == 0 && episode.settings.goal.object != none) measure_goal(episode);
  if ((restarts || renews) && team.lane() == 0 && episode.counters().age == 0) {
    const Vec3<Real> start = link_pose(episode.model, episode.world, episode.settings.base).position;
    episode.memory()[episode.settings.memory.start] = start.x;
    episode.memory()[episode.settings.memory.start + 1] = start.y;
  }
  team.sync();
}

/// What a task does after the physics, in this order. All share one launch unless a custom term must come between them.
struct TaskStages {
  bool terminations = false;
  bool rewards = false;   ///< and what else ends an episode: its final observations and the curriculum
  bool reset = false;     ///< of the worlds that are done
  bool commands = false;  ///< and what else begins an episode
  bool renewal = false;   ///< of all that follows from a state that may have been written
  bool custom_commands = false;
  bool observations = false;
  bool after_action = false;  ///< otherwise no time has passed
};

template <class Real>
struct TaskJob {
  Task<Real> task;
  TaskStages stages;
  const std::uint8_t* was_reset = nullptr;  ///< (worlds), or null for all
  ResetJob<Real> reset{};

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Episode<Real> episode{model, world, task};
    // One loop over the outcome and the next start, so that the kernel holds the kinematics and observations once.
    const bool judges = stages.terminations || stages.rewards;
    const bool goes_on = stages.commands || stages.renewal || stages.custom_commands || stages.observations;
    DROVES_DO_NOT_UNROLL
    for (int pass = judges ? 0 : 1; pass < (goes_on ? 2 : 1); ++pass) {
      const bool is_outcome = pass == 0;
      const bool begins =
          !is_outcome && stages.commands && world.present() && (was_reset == nullptr || was_reset[world.index()] != 0);
      const bool any_begins = team.any_in_step(begins);
      if (any_begins) begin(team, episode, begins);
      if (is_outcome || !judges || any_begins) look_at_state(team, episode, begins, stages.renewal && world.present());
      if (is_outcome) judge(team, episode);
      if (!is_outcome && stages.commands) {
        mark_for_events(team, episode, begins);
        update_commands(team, episode, begins || (stages.after_action && world.present()));
      }
      if (stages.custom_commands) take_custom_commands(team, episode, world.present());

      const bool ends = is_outcome && stages.rewards && world.present() && task.done[world.index()] != 0;
      if (ends || (!is_outcome && stages.observations && world.present()))
        observe(team, episode, stages.after_action, ends);
      team.sync();  // positions were observed from the old level's tile
      if (ends && team.lane() == 0 && task.terrain_levels != nullptr) move_in_curriculum(episode);
      team.sync();
    }
  }

 private:
  template <class Team>
  DROVES_INLINE void judge(Team team, const Episode<Real>& episode) const {
    if (stages.terminations) count_action(team, episode);
    const int early = episode.settings.early_items;
    DROVES_DO_NOT_UNROLL
    for (int part = stages.terminations ? 0 : 1; part < (stages.rewards ? 2 : 1); ++part) {
      evaluate_items(team, episode, part == 0 ? 0 : early, part == 0 ? early : task.items.size);
      if (part == 0) terminate(team, episode);
    }
    if (stages.rewards) reward(team, episode);
  }

  template <class Team>
  DROVES_INLINE void begin(Team team, const Episode<Real>& episode, bool chosen) const {
    if (stages.reset) reset.restart(team, episode.model, episode.world, chosen);
    begin_episode(team, episode, chosen, stages.after_action && task.terminated[episode.world.index()] != 0);
  }
};

}  // namespace droves::kernels
