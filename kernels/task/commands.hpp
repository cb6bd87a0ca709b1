#pragma once

#include "kernels/task/signals.hpp"

// Commands, and the random numbers for custom terms. All of it reads the bodies' motions.
namespace droves::kernels {

template <class Real>
DROVES_INLINE Event command_event(const Episode<Real>& episode, int g) {
  const CommandGroup& group = episode.task.command_groups[g];
  return {Purpose::command, group.kind == CommandKind::custom ? none : 1 + group.counter, group.first,
          episode.task.command_ranges.size + 3 * g};
}

/// Turns the roll, pitch and yaw that were drawn into a quaternion. To be uniform, the pitch was drawn as its sine.
template <class Real>
DROVES_INLINE void finish_goal(const Episode<Real>& episode) {
  const Goal& goal = episode.settings.goal;
  Real* orientation = episode.commands() + goal.command + 3;
  if (goal.is_uniform) orientation[1] = std::asin(orientation[1]);
  if (goal.has_orientation) from_roll_pitch_yaw(Vec3<Real>::load(orientation)).store(orientation);
  if (goal.object == none) return;
  episode.memory()[episode.settings.memory.goal + GoalMemory::held] = 0;
  measure_goal(episode);
}

template <class Real>
DROVES_INLINE void steer(const Episode<Real>& episode, const CommandGroup& group) {
  const TaskMemory& places = episode.settings.memory;
  Real* memory = episode.memory();
  const Quat<Real> R_WB = link_pose(episode.model, episode.world, episode.settings.base).rotation;
  const Vec3<Real> ahead = rotate(R_WB, Vec3<Real>{1, 0, 0});
  const SinCos<Real> wanted = sin_cos(memory[places.heading]);
  const Real error =
      std::atan2(ahead.x * wanted.sin - ahead.y * wanted.cos, ahead.x * wanted.cos + ahead.y * wanted.sin);
  const Span rates = episode.task.command_ranges[group.first + 2];
  episode.commands()[group.first + 2] = memory[places.steered] =
      clamp(memory[places.steering] * error, Real(rates.low), Real(rates.high));
}

/// Draws a velocity or a goal if it is due, and steers towards the heading. For one lane.
template <class Real>
DROVES_INLINE void update_command(const Episode<Real>& episode, int g) {
  const CommandGroup& group = episode.task.command_groups[g];
  if (group.kind > CommandKind::goal) return;
  const TaskMemory& places = episode.settings.memory;
  const bool is_velocity = group.kind == CommandKind::velocity;
  Real* commands = episode.commands() + group.first;
  Real* memory = episode.memory();
  const Event event = command_event(episode, g);
  std::uint32_t& next = episode.counters().next_commands[group.counter];
  if (!is_velocity && episode.settings.goal.redraws && memory[places.goal + GoalMemory::reached] != 0) next = 0;

  if (episode.is_due(next, group.interval, event)) {
    const bool stands = episode.draw({0, 1}, event, Event::standing) < Real(group.standing);
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < group.size; ++i)
      commands[i] = stands ? 0 : episode.draw(episode.task.command_ranges[group.first + i], event, i);
    if (!is_velocity) return finish_goal(episode);
    memory[places.heading] = episode.draw(group.heading, event, Event::heading);
    memory[places.steering] = stands ? 0 : Real(group.heading_gain);
  } else if (is_velocity && commands[2] != memory[places.steered]) {
    memory[places.steering] = 0;  // a user has written it
  }
  if (is_velocity && memory[places.steering] != 0) steer(episode, group);
}

/// For a world that has begun an episode or ended an action. Returns synced.
template <class Team, class Real>
DROVES_INLINE void update_commands(Team team, const Episode<Real>& episode, bool chosen) {
  const int count = episode.settings.random_numbers;
  for_each(team, chosen ? episode.task.command_groups.size : 0, [&](int g) { update_command(episode, g); });
  for_each(team, chosen ? count : 0, [&](int i) {
    episode.world.slice(episode.task.random, count)[i] =
        (episode.symmetric(Purpose::control, episode.counters().age, (1 << 23) + i) + 1) / 2;
  });
  team.sync();
}

/// Takes what the custom commands' functions have offered, where they are due. Returns synced.
template <class Team, class Real>
DROVES_INLINE void take_custom_commands(Team team, const Episode<Real>& episode, bool chosen) {
  for_each(team, chosen ? episode.task.command_groups.size : 0, [&](int g) {
    const CommandGroup& group = episode.task.command_groups[g];
    if (group.kind != CommandKind::custom ||
        !episode.is_due(episode.timers()[group.counter], group.interval, command_event(episode, g)))
      return;
    for (int i = 0; i < group.size; ++i)
      episode.commands()[group.first + i] = episode.world.value(episode.task.customs[group.custom].numbers, i);
  });
  team.sync();
}

}  // namespace droves::kernels
