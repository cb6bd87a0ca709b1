#pragma once

#include "kernels/task/links.hpp"

// How far an object is from its goal. All of it reads the bodies' motions.
namespace droves::kernels {

/// The move and the turn that would take the object to the goal, in the base's axes.
template <class Real, class Source>
DROVES_INLINE Pose<Real> way_to_goal(const Episode<Real, Source>& episode) {
  const Goal& goal = episode.settings.goal;
  const Pose<Real> X_WB = link_pose(episode.model, episode.world, episode.settings.base);
  const Pose<Real> X_WO = link_pose(episode.model, episode.world, goal.object);
  const Real* command = episode.commands() + goal.command;
  const Quat<Real> R_BW = conjugate(X_WB.rotation);
  const Vec3<Real> offset = Vec3<Real>::load(command) - rotate(R_BW, X_WO.position - X_WB.position);
  if (!goal.has_orientation) return {{{}, 1}, offset};
  return {normalized(Quat<Real>::load(command + 3)) * conjugate(R_BW * X_WO.rotation), offset};
}

template <class Real, class Source>
DROVES_INLINE Real read_goal(const Episode<Real, Source>& episode, Signal signal) {
  const Pose<Real> way = way_to_goal(episode);
  return signal.kind == SignalKind::goal_offset ? part_of(way.position, signal.part)
                                                : part_of(way.rotation, signal.part);
}

/// Notes the distance and the angle that are left. For one lane.
template <class Real>
DROVES_INLINE void measure_goal(const Episode<Real>& episode) {
  Real* memory = episode.memory() + episode.settings.memory.goal;
  const Pose<Real> way = way_to_goal(episode);
  memory[GoalMemory::distance] = episode.settings.goal.has_position ? norm(way.position) : 0;
  memory[GoalMemory::angle] = part_of(way.rotation, RotationPart::angle);
}

/// Notes what an action has achieved. A goal that stays counts as one success while it is reached. For one lane.
template <class Real>
DROVES_INLINE void track_goal(const Episode<Real>& episode) {
  const Goal& goal = episode.settings.goal;
  Real* memory = episode.memory() + episode.settings.memory.goal;
  const Real distance = memory[GoalMemory::distance];
  const Real angle = memory[GoalMemory::angle];
  measure_goal(episode);
  const auto duration = Real(episode.settings.step_duration);
  memory[GoalMemory::approach] = (distance - memory[GoalMemory::distance]) / duration;
  memory[GoalMemory::turning] = (angle - memory[GoalMemory::angle]) / duration;
  const bool is_there = memory[GoalMemory::distance] <= Real(goal.distance) &&
                        memory[GoalMemory::angle] <= Real(goal.angle) && !episode.was_settling();
  memory[GoalMemory::held] = is_there ? memory[GoalMemory::held] + 1 : 0;
  memory[GoalMemory::reached] = memory[GoalMemory::held] >= static_cast<Real>(goal.hold) ? 1 : 0;
  memory[GoalMemory::successes] = memory[GoalMemory::reached] + (goal.redraws ? memory[GoalMemory::successes] : 0);
}

}  // namespace droves::kernels
