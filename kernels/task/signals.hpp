#pragma once

#include "kernels/query/drive_torque.hpp"
#include "kernels/task/goal.hpp"
#include "kernels/task/motion.hpp"
#include "kernels/task/whole_robot.hpp"

// What a world can tell between two steps. Its Source is a World whose scratch has the bodies' motions, or a
// StoredWorld.
namespace droves::kernels {

template <class Real, class Source>
DROVES_INLINE Real read_joint(const Episode<Real, Source>& episode, Signal signal) {
  const int j = signal.subject;
  const JointState<Real> state = episode.world.joint(j);
  const TaskMemory& places = episode.settings.memory;
  switch (signal.kind) {
    case SignalKind::joint_position:
      return state.position;
    case SignalKind::joint_encoder:
      return state.position + episode.memory()[places.encoder_biases + j];
    case SignalKind::joint_velocity:
      return state.velocity;
    case SignalKind::joint_acceleration:
      return (state.velocity - episode.memory()[places.earlier_velocities + j]) / Real(episode.action_time);
    case SignalKind::joint_target:
      return episode.world.slice(episode.world.batch().given.target, episode.model.joints)[j];
    default:
      return drive_torque(episode.model, episode.world, j) *
             (signal.kind == SignalKind::joint_power ? state.velocity : 1);
  }
}

template <class Real, class Source>
DROVES_INLINE Real read_link(const Episode<Real, Source>& episode, Signal signal) {
  const Model<Real>& model = episode.model;
  const auto& world = episode.world;
  const Pose<Real> X_WL = link_pose(model, world, signal.subject);
  if (signal.kind == SignalKind::height) return height_above_ground(model, X_WL.position);
  const Pose<Real> X_WO = signal.other == signal.subject ? X_WL : frame_pose(episode, signal.other);
  const Quat<Real> R_OW = conjugate(X_WO.rotation);
  if (signal.kind == SignalKind::orientation) return part_of(R_OW * X_WL.rotation, signal.part);
  Vec3<Real> vector = X_WL.position - X_WO.position;
  if (signal.kind == SignalKind::gravity) {
    vector = gravity_direction(model, world);
  } else if (signal.kind != SignalKind::position) {
    const Spatial<Real> velocity = link_velocity(model, world, signal.subject, /*link_axes=*/false);
    vector = signal.kind == SignalKind::linear_velocity ? velocity.linear : velocity.angular;
  }
  return part_of(rotate(R_OW, vector), signal.part);
}

template <class Real, class Source>
DROVES_INLINE Real read_episode(const Episode<Real, Source>& episode, Signal signal) {
  const TaskSettings& settings = episode.settings;
  if (signal.kind == SignalKind::terminated) return episode.task.terminated[episode.world.index()];
  if (signal.kind == SignalKind::moving) {
    constexpr Real slowest = Real(0.1);  // [m/s and rad/s]
    const Vec3<Real> command = Vec3<Real>::load(episode.commands() + settings.velocity_command);
    return part_of(command, level_length_part) + abs(command.z) > slowest ? 1 : 0;
  }
  // In double, so that the clock keeps its phase in a long episode.
  const double time = episode.counters().age * settings.step_duration;
  if (signal.kind == SignalKind::time) return Real(episode.time < 0 ? time : episode.time);
  const double cycles = time / settings.clock_period;
  const auto phase = Real(cycles - std::floor(cycles));
  if (signal.kind == SignalKind::cycles) return phase;
  const SinCos<Real> clock = sin_cos(2 * pi<Real> * phase);
  return signal.part == 0 ? clock.sin : clock.cos;
}

template <class Real, class Source>
DROVES_LARGE Real read(const Episode<Real, Source>& episode, Signal signal) {
  const auto& world = episode.world;
  if (signal.kind <= SignalKind::one) return signal.kind == SignalKind::one ? 1 : 0;
  if (signal.kind <= SignalKind::joint_target) return read_joint(episode, signal);
  if (signal.kind <= SignalKind::height) return read_link(episode, signal);
  if (signal.kind <= SignalKind::touching) {
    const Real force = part_of(contact_load_on(episode.model, world, signal.subject, signal.other).force, signal.part);
    if (signal.kind == SignalKind::contact_force) return force;
    return force > Real(episode.settings.contact_threshold) ? 1 : 0;
  }
  if (signal.kind >= SignalKind::motion_left) return read_motion(episode, signal);
  if (signal.kind >= SignalKind::goal_offset) return read_goal(episode, signal);
  if (signal.kind >= SignalKind::angular_momentum) return read_whole_robot(episode, signal);
  switch (signal.kind) {
    case SignalKind::q:
      return world.slice(world.batch().q, episode.model.nq)[signal.part];
    case SignalKind::v:
      return world.slice(world.batch().v, episode.model.nv)[signal.part];
    case SignalKind::memory:
      return episode.memory()[signal.part];
    case SignalKind::command:
      return episode.commands()[signal.part];
    case SignalKind::sample:
      return episode.samples()[signal.part];
    case SignalKind::sensor:
      return episode.task.readings[signal.subject].at(world.index(), signal.part);
    case SignalKind::custom: {
      const CustomValues<Real>& custom = episode.task.customs[signal.subject];
      if (custom.flags != nullptr) return custom.flags[world.index()] != 0 ? 1 : 0;
      return world.value(custom.numbers, signal.part);
    }
    default:
      return read_episode(episode, signal);
  }
}

}  // namespace droves::kernels
