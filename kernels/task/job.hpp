#pragma once

#include "kernels/query/common.hpp"
#include "kernels/task/commands.hpp"
#include "kernels/task/observations.hpp"
#include "kernels/task/outcome.hpp"

namespace droves::kernels {

/// Forgets the last episode of a world that was just reset. Reads the bodies' motions. Returns synced.
template <class Team, class Real>
DROVES_INLINE void begin_episode(Team team, const Episode<Real>& episode, bool chosen) {
  const TaskSettings& settings = episode.settings;
  Real* memory = episode.memory();
  for_each(team, chosen ? settings.memory.size : 0, [&](int i) { memory[i] = 0; });
  team.sync();
  for_each(team, chosen ? episode.model.joints : 0, [&](int j) {
    memory[settings.memory.encoder_biases + j] = Real(settings.encoder_bias) * (1 - episode.model.frames[j].slides) *
                                                 episode.symmetric(Purpose::encoder_bias, 0, j);
  });
  if (chosen && team.lane() == 0) {
    const Vec3<Real> start = link_pose(episode.model, episode.world, settings.base).position;
    memory[settings.memory.start] = start.x;
    memory[settings.memory.start + 1] = start.y;
    episode.counters() = {};
    episode.counters().next_push = episode.end_of(settings.push_interval, Purpose::push, 6);
    episode.task.episode_steps[episode.world.index()] = 0;
  }
  team.sync();
}

/// What a task does after the physics. The stages come in this order, with the reset between the second and the third.
/// Neighbours share a launch unless a custom term must come between them.
struct TaskStages {
  bool terminations = false;
  bool rewards = false;   ///< and what else ends an episode: its final observations and the curriculum
  bool commands = false;  ///< and what else begins one
  bool observations = false;
  bool after_action = false;  ///< otherwise no time has passed
};

template <class Real>
struct TaskJob {
  Task<Real> task;
  TaskStages stages;
  const std::uint8_t* was_reset = nullptr;  ///< (worlds), or null for all

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Episode<Real> episode{model, world, task};
    current_motions(team, model, world);
    if (stages.terminations) {
      count_action(team, episode);
      terminate(team, episode);
    }
    if (stages.rewards) reward(team, episode);
    const bool ends = stages.rewards && world.present() && task.done[world.index()] != 0;

    if (stages.commands) {
      const bool begins = world.present() && (was_reset == nullptr || was_reset[world.index()] != 0);
      begin_episode(team, episode, begins);
      const bool moves_on = begins || (stages.after_action && world.present());
      for_each(team, moves_on ? task.command_groups.size : 0, [&](int g) { update_commands(episode, g); });
      team.sync();
    }
    if (ends || (stages.observations && world.present())) observe(team, episode, stages.after_action, ends);
    team.sync();  // positions were observed from the old level's tile
    if (ends && team.lane() == 0 && task.terrain_levels != nullptr) move_in_curriculum(episode);
  }
};

}  // namespace droves::kernels
