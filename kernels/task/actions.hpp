#pragma once

#include "kernels/query/common.hpp"
#include "kernels/task/motion.hpp"
#include "kernels/task/pushes.hpp"

namespace droves::kernels {

/// Writes the command of an actuator's joint. The drive acts on what the encoder reads.
template <class Real>
DROVES_INLINE void actuate(const Episode<Real>& episode, const Actuator& actuator, const Real* actions) {
  const Model<Real>& model = episode.model;
  const World<Real>& world = episode.world;
  const int j = actuator.joint;
  Real action = actions[actuator.action];
  if (actuator.kind == Actuation::custom) {
    episode.task.customs[j].numbers.of(world.index())[actuator.part] = action;
    return;
  }
  if (episode.counters().age < static_cast<std::uint32_t>(episode.settings.settle)) return;
  if (actuator.kind == Actuation::gripper) action = action > 0 ? 1 : 0;
  Real command = Real(actuator.offset) + Real(actuator.scale) * action;
  Real* array = world.batch().given.target;
  if (actuator.kind == Actuation::velocity) {
    array = world.batch().given.velocity_target;
  } else if (actuator.kind == Actuation::torque) {
    array = world.batch().given.force;
  } else if (actuator.kind == Actuation::relative) {
    command += world.slice(world.batch().q, model.nq)[model.bodies[j].q_index];
  } else if (actuator.kind == Actuation::incremental) {
    const JointSettings<Real>& settings = world.value(model.values.settings, j);
    command = clamp(command + world.slice(array, model.joints)[j], settings.lower, settings.upper);
  } else {
    if (actuator.kind == Actuation::reference) command += MotionFrame<Real>(episode, 1).joint(j).position;
    command -= episode.memory()[episode.settings.memory.encoder_biases + j];
  }
  world.slice(array, model.joints)[j] = command;
}

/// Damped least squares: target = q + J^T (J J^T + damping^2 I)^-1 motion, within the joints' limits. The motion is in
/// world axes. Reads the bodies' motions. Does not sync.
template <class Team, class Real>
DROVES_INLINE void move_effector(Team team, const Episode<Real>& episode, int index, const Real* actions) {
  const Effector& effector = episode.task.effectors[index];
  const Model<Real>& model = episode.model;
  const World<Real>& world = episode.world;
  const int* joints = &episode.task.effector_joints[effector.first_joint];
  const Vec3<Real> point = origin_of(world, model.links[effector.link]);
  const auto column = [&](int j) {
    const Spatial<Real> S = world.factor(j).S;
    return Spatial<Real>{at_point(S, point), S.angular * Real(effector.rotation_weight)};
  };
  Triangle6<Real> A{};
  for (int i = 0; i < effector.joints; ++i) A.subtract_square(column(joints[i]));
  DROVES_UNROLL
  for (Real& entry : A.packed) entry = -entry;
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) A(k, k) += Real(effector.damping * effector.damping);

  actions += effector.first_action;
  Spatial<Real> motion{Vec3<Real>::load(actions) * Real(effector.scale), {}};
  const LinkFrame<Real>& link = model.links[effector.link];
  const Quat<Real> R_WL = world.body(link.body).motion.pose.rotation * link.X_BL.rotation;
  Real* held = episode.memory() + episode.settings.memory.held_orientations + 4 * index;
  if (effector.rotation_scale != 0) {
    motion.angular = Vec3<Real>::load(actions + 3) * Real(effector.rotation_scale);
  } else if (episode.counters().age > static_cast<std::uint32_t>(episode.settings.settle)) {
    const Quat<Real> back = Quat<Real>::load(held) * conjugate(R_WL);
    motion.angular = back.xyz * Real(back.w < 0 ? -2 : 2) * Real(effector.rotation_weight);
  } else if (team.lane() == 0) {
    R_WL.store(held);
  }
  const Triangle6<Real> L = factorize_block(A);
  const Spatial<Real> pull = solve(L, solve_transposed(L, motion));
  for_each(team, effector.joints, [&](int i) {
    const int j = joints[i];
    const JointSettings<Real>& settings = world.value(model.values.settings, j);
    world.slice(world.batch().given.target, model.joints)[j] =
        clamp(world.joint(j).position + dot(column(j), pull), settings.lower, settings.upper);
  });
}

/// Turns a policy's actions into commands, and gives the pushes that are due. An absurd action fails its world, and is
/// remembered as 0.
template <class Real>
struct ActJob {
  Task<Real> task;
  const Real* actions;  ///< (worlds, actions)

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Episode<Real> episode{model, world, task};
    const TaskMemory& places = episode.settings.memory;
    const int count = task.action_filters.size;
    Real* newest = episode.memory() + places.actions;
    Real* smoothed = places.smoothed_actions == none ? newest : episode.memory() + places.smoothed_actions;
    const bool settles = episode.counters().age < static_cast<std::uint32_t>(episode.settings.settle);
    bool sane = true;
    for_each(team, world.present() ? count : 0, [&](int i) {
      const Real action = world.slice(actions, count)[i];
      const ActionFilter& filter = task.action_filters[i];
      sane &= within(action, farthest<Real>);
      const Real taken =
          within(action, farthest<Real>) && !settles ? clamp(action, -Real(filter.clip), Real(filter.clip)) : 0;
      if (smoothed != newest) smoothed[i] = taken + Real(filter.smoothing) * (smoothed[i] - taken);
      const Real change = taken - newest[i];
      newest[2 * count + i] = change - newest[count + i];
      newest[count + i] = change;
      newest[i] = taken;
    });
    for_each(team, world.present() ? model.joints : 0, [&](int j) {
      episode.memory()[places.earlier_velocities + j] = world.slice(world.batch().v, model.nv)[model.frames[j].v_index];
    });
    sane = !team.any(!sane);
    if (task.effectors.size > 0) current_motions(team, model, world);
    team.sync();
    if (!world.present()) return;

    for_each(team, task.actuators.size, [&](int i) { actuate(episode, task.actuators[i], smoothed); });
    for (int e = 0; e < task.effectors.size && !settles; ++e) move_effector(team, episode, e, smoothed);
    if (team.lane() != 0) return;
    if (!sane) world.batch().status[world.index()] |= status::bad_command;
    if (world.batch().status[world.index()] == 0 && !settles) push(episode);
  }
};

}  // namespace droves::kernels
