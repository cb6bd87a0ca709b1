#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// Moves `body` from the parent's motion to the child's, and returns the joint's motion for a unit of velocity.
template <class Real>
DROVES_INLINE Spatial<Real> cross_joint(const JointFrame<Real>& frame, JointState<Real> state, BodyMotion<Real>& body) {
  const bool slides = frame.slides != 0;
  const SinCos<Real> half = sin_cos(slides ? 0 : state.position / 2);
  body.pose = body.pose * Pose<Real>{frame.at_zero * half.cos + frame.at_half_turn * half.sin, frame.p_PB};
  const Vec3<Real> axis = rotate(body.pose.rotation, frame.axis);

  Spatial<Real> S{cross(body.pose.position, axis), axis};
  if (slides) {
    body.pose.position = body.pose.position + axis * state.position;
    S = {axis, {}};
  }
  const Spatial<Real> joint_velocity = S * state.velocity;
  body.acceleration = add_motion_cross(body.acceleration, body.velocity, joint_velocity);
  body.velocity = body.velocity + joint_velocity;
  return S;
}

/// Reads the joint and root states; writes each body's motion and each joint's S. With `compensated`, gravity is what
/// `gravity_compensation` leaves of it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void forward_kinematics(Team team, const Model<Real>& model, const World<Real>& world,
                                      bool compensated = false) {
  const Vec3<Real> gravity = world.value(model.values.environment).gravity;
  for_each(team, model.trees.size, [&](int tree) {
    const RootState<Real> root = fetch(world.root(tree));
    world.body(model.root_of(tree)).motion = {{normalized(root.X_WB.rotation), {}},
                                              {{}, root.velocity.angular},
                                              {gravity * (compensated ? -model.trees[tree].weight_share : -1), {}}};
  });
  team.sync();

  BodyMotion<Real> motion{};
  DROVES_DO_NOT_UNROLL
  for (int tick = 0; tick < model.schedule.ticks; ++tick) {
    const Visit visit = model.schedule.at(tick, team.lane());
    if (visit.body != none) {
      const JointFrame<Real> frame = fetch(model.frames[visit.body]);
      if (visit.chain != none) motion = fetch(world.body(model.bodies[visit.body].parent).motion);
      world.factor(visit.body).S = cross_joint(frame, world.joint(visit.body), motion);
      world.body(visit.body).motion = motion;
    }
    team.sync();  // a chain that starts in the next tick reads its parent
  }
}

}  // namespace droves::kernels
