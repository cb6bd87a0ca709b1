#pragma once

#include "kernels/core/quad.hpp"
#include "kernels/core/world.hpp"
#include "kernels/dynamics/passes.hpp"

namespace droves::kernels {

/// Moves `body` from the parent's motion to the child's, and returns the joint's motion for a unit of velocity.
template <class Real>
DROVES_INLINE Spatial<Real> cross_joint(const JointFrame<Real>& frame, JointState<Real> state, BodyMotion<Real>& body) {
  const auto slides = frame.slides != 0;
  const SinCos<Real> half = sin_cos(choose(slides, Real(0), state.position / 2));
  body.pose = body.pose * Pose<Real>{frame.at_zero * half.cos + frame.at_half_turn * half.sin, frame.p_PB};
  const Vec3<Real> axis = rotate(body.pose.rotation, frame.axis);

  Spatial<Real> S{cross(body.pose.position, axis), axis};
  if (anywhere(slides)) {
    assign_where(slides, body.pose.position, body.pose.position + axis * state.position);
    assign_where(slides, S.linear, axis);
    assign_where(slides, S.angular, {});
  }
  const Spatial<Real> joint_velocity = S * state.velocity;
  body.acceleration = add_motion_cross(body.acceleration, body.velocity, joint_velocity);
  body.velocity = body.velocity + joint_velocity;
  return S;
}

/// A joint's state for the kinematics. In a step, an angle of many turns is reduced to under two, with its roundoff.
template <class Real>
DROVES_INLINE JointState<Real> posed(const Model<Real>& model, const World<Real>& world, int joint, bool stepping) {
  JointState<Real> state = world.joint(joint);
  if (std::is_same_v<Real, float> && abs(state.position) > 64 && model.frames[joint].slides == 0) [[unlikely]] {
    const double angle = double{state.position} + (stepping ? world.joint_roundoff(joint).position : 0);
    state.position = static_cast<Real>(angle - 4 * pi<double> * std::rint(angle * (1 / (4 * pi<double>))));
  }
  return state;
}

/// The start of `forward_kinematics`. Returns synced.
template <class Team, class Real>
DROVES_INLINE void move_roots(Team team, const Model<Real>& model, const World<Real>& world, bool stepping) {
  const Vec3<Real> gravity = world.value(model.values.environment).gravity;
  for_each(team, model.trees.size, [&](int tree) {
    const RootState<Real> root = fetch(world.root(tree));
    world.body(model.root_of(tree)).motion = {{normalized(root.X_WB.rotation), {}},
                                              {{}, root.velocity.angular},
                                              {gravity * (stepping ? -model.trees[tree].weight_share : -1), {}}};
  });
  team.sync();
}

/// Reads the joint and root states; writes each body's motion and each joint's S. When `stepping`, gravity is what
/// `gravity_compensation` leaves of it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void forward_kinematics(Team team, const Model<Real>& model, const World<Real>& world,
                                      bool stepping = false) {
  move_roots(team, model, world, stepping);

  BodyMotion<Real> motion{};
  pass_over_joints<Towards::leaves>(team, model.schedule, [&](Visit visit) {
    const JointFrame<Real> frame = fetch(model.frames[visit.body]);
    if (visit.chain != none) motion = fetch(world.body(model.bodies[visit.body].parent).motion);
    world.factor(visit.body).S = cross_joint(frame, posed(model, world, visit.body, stepping), motion);
    world.body(visit.body).motion = motion;
  });
}

/// The motion that a body gets from the dofs' rates. Reads each joint's S from `forward_kinematics`.
template <class Real>
DROVES_INLINE Spatial<Real> motion_by(const Model<Real>& model, const World<Real>& world, int body, const Real* rates) {
  Spatial<Real> sum{};
  DROVES_DO_NOT_UNROLL
  for (; !model.is_root(body); body = model.bodies[body].parent) sum = sum + world.factor(body).S * rates[body];
  const TreeInfo<Real>& tree = model.trees[model.bodies[body].tree];
  return tree.free() ? sum + Spatial<Real>::load(rates + tree.first_dof) : sum;
}

template <class Real>
DROVES_INLINE Spatial<Real> motion_by_w(const Model<Real>& model, const World<Real>& world, int body) {
  return motion_by(model, world, body, world.w());
}

/// The acceleration of the point of a body that is at p, from its tree's origin, during a step in which `v` stays as it
/// is. The point ends up at p + h v + h^2 a / 2. Reads the bodies' motions.
template <class Real>
DROVES_INLINE Vec3<Real> path_curvature(const Model<Real>& model, const World<Real>& world, int body, Vec3<Real> p) {
  const int tree = model.bodies[body].tree;
  const BodyMotion<Real> motion = fetch(world.body(body).motion);
  // Of a lone body it is the centre of mass that goes straight, not the origin.
  if (model.trees[tree].lone()) p = p - rotate(motion.pose.rotation, world.value(model.values.inertias, body).com);
  const Vec3<Real> gravity = -world.body(model.root_of(tree)).motion.acceleration.linear;
  return add_cross(at_point(motion.acceleration, p) + gravity, motion.velocity.angular, at_point(motion.velocity, p));
}

}  // namespace droves::kernels
