#pragma once

#include "kernels/core/world.hpp"
#include "kernels/dynamics/passes.hpp"

namespace droves::kernels {

/// The motion that a unit of a joint's velocity gives to its body, which is at `position` and has the joint's `axis`.
template <class Real>
DROVES_INLINE Spatial<Real> unit_motion(MaskOf<Real> slides, Vec3<Real> position, Vec3<Real> axis) {
  const Spatial<Real> turning{cross(position, axis), axis};
  if (!anywhere(slides)) [[likely]]
    return turning;
  return choose(slides, Spatial<Real>{axis, {}}, turning);
}

/// Moves `body` from the parent's motion to the child's, and returns the joint's motion for a unit of velocity.
template <class Real>
DROVES_INLINE Spatial<Real> cross_joint(const JointFrame<Real>& frame, const JointState<Real>& state,
                                        BodyMotion<Real>& body) {
  const auto slides = frame.slides != 0;
  const SinCos<Real> half = sin_cos(choose(slides, Real(0), state.position / 2));
  body.pose = body.pose * Pose<Real>{frame.at_zero * half.cos + frame.at_half_turn * half.sin, frame.p_PB};
  const Vec3<Real> axis = rotate(body.pose.rotation, frame.axis);
  const Spatial<Real> S = unit_motion(slides, body.pose.position, axis);
  if (anywhere(slides)) [[unlikely]]
    body.pose.position = choose(slides, body.pose.position + axis * state.position, body.pose.position);
  const Spatial<Real> joint_velocity = S * state.velocity;
  body.acceleration = add_motion_cross(body.acceleration, body.velocity, joint_velocity);
  body.velocity = body.velocity + joint_velocity;
  return S;
}

/// Whether a joint has turned so often that f32 no longer holds its angle well.
template <class Real>
DROVES_INLINE MaskOf<Real> has_many_turns(const JointFrame<Real>& frame, Real position) {
  return abs(position) > (std::is_same_v<ScalarOf<Real>, float> ? Real(64) : boundless<Real>)&&frame.slides == 0;
}

/// Such an angle with its roundoff, reduced to under two turns.
template <class Real>
DROVES_RARE Real without_turns(Real position, Real roundoff) {
  const double angle = double{position} + roundoff;
  return static_cast<Real>(angle - 4 * pi<double> * std::rint(angle * (1 / (4 * pi<double>))));
}

/// The motion of a root whose tree feels `gravity`.
template <class Real>
DROVES_INLINE BodyMotion<Real> root_motion(const RootState<Real>& root, Vec3<Real> gravity) {
  return {{normalized(root.X_WB.rotation), {}}, {{}, root.velocity.angular}, {-gravity, {}}};
}

/// Reads the joint and root states; writes each body's motion and each joint's S. When `stepping`, gravity is what
/// `gravity_compensation` leaves of it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void forward_kinematics(Team team, const Model<Real>& model, const World<Real>& world,
                                      bool stepping = false) {
  const Vec3<Real> gravity = world.value(model.values.environment).gravity;
  for_each(team, model.trees.size, [&](int tree) {
    world.body(model.root_of(tree)).motion =
        root_motion(fetch(world.root(tree)), gravity * (stepping ? model.trees[tree].weight_share : 1));
  });
  team.sync();

  BodyMotion<Real> motion{};
  pass_over_joints<Towards::leaves>(team, model.schedule, [&](Visit visit) {
    const JointFrame<Real> frame = fetch(model.frames[visit.body]);
    if (visit.chain != none) motion = fetch(world.body(model.bodies[visit.body].parent).motion);
    JointState<Real> state = world.joint(visit.body);
    if (has_many_turns(frame, state.position)) [[unlikely]]
      state.position = without_turns<Real>(state.position, stepping ? world.joint_roundoff(visit.body).position : 0);
    world.factor(visit.body).S = cross_joint(frame, state, motion);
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
DROVES_INLINE Spatial<Real> motion_by_dv(const Model<Real>& model, const World<Real>& world, int body) {
  return motion_by(model, world, body, world.dv());
}

/// The acceleration of the point of a body that is at p, from its tree's origin, during a step in which `v` stays as it
/// is. The point ends up at p + h v + h^2 a / 2. `gravity` is what the tree feels.
template <class Real>
DROVES_INLINE Vec3<Real> path_curvature(const BodyMotion<Real>& motion, Vec3<Real> gravity, Vec3<Real> p) {
  return add_cross(at_point(motion.acceleration, p) + gravity, motion.velocity.angular, at_point(motion.velocity, p));
}

/// The same from the bodies' motions in the scratch.
template <class Real>
DROVES_INLINE Vec3<Real> path_curvature(const Model<Real>& model, const World<Real>& world, int body, Vec3<Real> p) {
  const int tree = model.bodies[body].tree;
  const BodyMotion<Real> motion = fetch(world.body(body).motion);
  // Of a lone body it is the centre of mass that goes straight, not the origin.
  if (model.trees[tree].lone()) p = p - rotate(motion.pose.rotation, world.value(model.values.inertias, body).com);
  return path_curvature(motion, -world.body(model.root_of(tree)).motion.acceleration.linear, p);
}

}  // namespace droves::kernels
