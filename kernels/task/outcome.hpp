#pragma once

#include "droves/status.hpp"
#include "kernels/task/terms.hpp"

// What an action led to. All of it reads the bodies' motions.
namespace droves::kernels {

/// Follows a foot through its flights, as far as it is seen at the end of each action.
template <class Real>
DROVES_INLINE void track_foot(const Episode<Real>& episode, int f) {
  const int link = episode.task.feet[f];
  const auto duration = Real(episode.settings.step_duration);
  Real* foot = episode.memory() + episode.settings.memory.feet + f * FootMemory::size;
  const bool touching =
      norm(contact_load_on(episode.model, episode.world, link).force) > Real(episode.settings.contact_threshold);
  const Real height = height_above_ground(episode.model, link_pose(episode.model, episode.world, link).position);
  const bool was_in_air = foot[FootMemory::air_time] > 0;
  if (touching && was_in_air) foot[FootMemory::flight_time] = foot[FootMemory::air_time];
  if (!touching) foot[FootMemory::peak] = was_in_air ? larger(foot[FootMemory::peak], height) : height;
  foot[FootMemory::touching] = touching ? 1 : 0;
  foot[FootMemory::in_air] = touching ? 0 : 1;
  foot[FootMemory::landed] = touching && was_in_air ? 1 : 0;
  foot[FootMemory::air_time] = touching ? 0 : foot[FootMemory::air_time] + duration;
  foot[FootMemory::contact_time] = touching ? foot[FootMemory::contact_time] + duration : 0;
}

/// Counts the action that has ended, and follows the feet, the goal and the motion. Returns synced.
template <class Team, class Real>
DROVES_INLINE void count_action(Team team, const Episode<Real>& episode) {
  const World<Real>& world = episode.world;
  const TaskSettings& settings = episode.settings;
  for_each(team, world.present() ? episode.task.feet.size : 0, [&](int f) { track_foot(episode, f); });
  if (world.present() && team.lane() == 0) {
    ++episode.counters().age;
    if (!episode.was_settling()) ++episode.task.episode_steps[world.index()];
    if (settings.goal.object != none) track_goal(episode);
    if (settings.motion.command != none && !episode.was_settling()) {
      const Playhead at = playhead_of(episode);
      set_motion_time(episode, at.frame + smaller(at.frames_left(), 1));
    }
    if (settings.velocity_command != none) {
      const Real speed = part_of(Vec3<Real>::load(episode.commands() + settings.velocity_command), level_length_part);
      episode.memory()[settings.memory.commanded_distance] += speed * Real(settings.step_duration);
    }
  }
  team.sync();
}

/// Sets the flags that say whether and why the episode ends, from the evaluated items. Returns synced.
template <class Team, class Real>
DROVES_INLINE void terminate(Team team, const Episode<Real>& episode) {
  const World<Real>& world = episode.world;
  const Task<Real>& task = episode.task;
  const int count = episode.settings.terminations;
  bool terminated = false;
  bool truncated = false;
  for_each(team, world.present() ? count : 0, [&](int t) {
    const bool holds = value_of(episode, task.terms[t]) > 0 && !episode.was_settling();
    terminated |= holds && !task.terms[t].truncates;
    truncated |= holds && task.terms[t].truncates;
    world.slice(task.termination_terms, count)[t] = holds ? 1 : 0;
  });
  terminated = team.any(terminated);
  truncated = team.any(truncated);
  if (world.present() && team.lane() == 0) {
    const int index = world.index();
    task.failure[index] = world.batch().status[index];
    terminated |= task.failure[index] != 0;
    truncated |= task.episode_steps[index] >= static_cast<std::uint32_t>(episode.settings.max_episode_steps);
    truncated |= episode.settings.motion.command != none && playhead_of(episode).frames_left() == 0;
    task.terminated[index] = terminated ? 1 : 0;
    task.truncated[index] = truncated && !terminated ? 1 : 0;
    task.done[index] = terminated || truncated ? 1 : 0;
  }
  team.sync();
}

/// Of an episode that has ended. Following a motion is one success unless the world was terminated.
template <class Real>
DROVES_INLINE std::uint32_t count_successes(const Episode<Real>& episode) {
  const TaskSettings& settings = episode.settings;
  if (settings.goal.object != none)
    return static_cast<std::uint32_t>(episode.memory()[settings.memory.goal + GoalMemory::successes]);
  return settings.motion.command != none && episode.task.terminated[episode.world.index()] == 0 ? 1 : 0;
}

/// Sums the weighted terms, and adds each to the episode's return. A term that is no number fails its world, as such an
/// action does. Returns synced.
template <class Team, class Real>
DROVES_INLINE void reward(Team team, const Episode<Real>& episode) {
  const World<Real>& world = episode.world;
  const Task<Real>& task = episode.task;
  const int count = world.present() ? episode.rewards() : 0;
  const Term* terms = task.terms.data + episode.settings.terminations;
  Real* parts = world.slice(task.reward_terms, episode.rewards());
  bool sane = true;
  for_each(team, count, [&](int r) {
    parts[r] = terms[r].weight == 0 || episode.was_settling() ? 0 : value_of(episode, terms[r]);
    sane &= within(parts[r], boundless<Real>);
  });
  if (team.any(!sane) && team.lane() == 0 && task.failure[world.index()] == 0) {
    task.failure[world.index()] = status::bad_command;
    task.terminated[world.index()] = task.done[world.index()] = 1;
    task.truncated[world.index()] = 0;
  }
  team.sync();

  const bool failed = world.present() && task.failure[world.index()] != 0;
  const bool done = world.present() && task.done[world.index()] != 0;
  Real* returns = episode.memory() + episode.settings.memory.returns;
  Real sum = 0;
  for_each(team, count, [&](int r) {
    parts[r] =
        (failed ? Real(terms[r].when_failed) : parts[r]) * Real(terms[r].weight * episode.settings.step_duration);
    sum += parts[r];
    returns[r] += parts[r];
    if (done) world.slice(task.last_returns, episode.rewards())[r] = returns[r];
  });
  sum = team.sum(sum);
  if (world.present() && team.lane() == 0) {
    task.reward[world.index()] = episode.settings.only_positive && sum < 0 ? 0 : sum;
    if (done) task.last_episode_steps[world.index()] = episode.counters().age;
    if (done) task.last_successes[world.index()] = count_successes(episode);
  }
  team.sync();
}

/// A world that got far enough moves up a level, and from the top to any level. One that fell, or went less than half
/// as far as it was told, moves down. For one lane, at the end of an episode.
template <class Real>
DROVES_INLINE void move_in_curriculum(const Episode<Real>& episode) {
  const TaskSettings& settings = episode.settings;
  const Real* memory = episode.memory();
  const Vec3<Real> start{memory[settings.memory.start], memory[settings.memory.start + 1], 0};
  const Real distance =
      part_of(link_pose(episode.model, episode.world, settings.base).position - start, level_length_part);
  const auto top = static_cast<std::uint32_t>(episode.model.terrain.levels - 1);
  std::uint32_t& level = episode.task.terrain_levels[episode.world.index()];
  level = smaller(level, top);
  if (distance > Real(settings.promotion)) {
    const auto any = static_cast<std::uint32_t>(episode.draw({0, top + 1.0}, {Purpose::curriculum, none, 0, 0}, 0));
    level = level < top ? level + 1 : smaller(any, top);
  } else if (episode.task.terminated[episode.world.index()] != 0 ||
             2 * distance < memory[settings.memory.commanded_distance]) {
    level = larger(level, 1U) - 1;
  }
}

}  // namespace droves::kernels
