#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// A body's inertia in world axes about its tree's origin.
template <class Real>
DROVES_INLINE RigidInertia<Real> inertia_at(const Pose<Real>& pose, const BodyInertia<Real>& own) {
  const Mat3<Real> R_WB = matrix(pose.rotation);
  const Vec3<Real> com = pose.position + R_WB * own.com;
  return {own.mass, com * own.mass, rotate(R_WB, own.rotational) + point_inertia(own.mass, com)};
}

/// Replaces each body's motion by its inertia and its Newton-Euler force I a + v x* I v. With `coasting`, a lone body
/// gets no velocity term, as free_body.hpp accounts for it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void body_loads(Team team, const Model<Real>& model, const World<Real>& world, bool coasting) {
  for_each(team, model.bodies.size, [&](int b) {
    const BodyMotion<Real> motion = fetch(world.body(b).motion);
    const BodyInertia<Real> own = fetch(world.value(model.values.inertias, b));
    const bool coasts = coasting && model.is_root(b) && model.trees[b - model.joints].branches == 0;
    const RigidInertia<Real> I = inertia_at(motion.pose, own);
    const Spatial<Real> V = coasts ? Spatial<Real>{} : motion.velocity;
    world.body(b).load = {I, add_force_cross(I * motion.acceleration, V, I * V)};
  });
  team.sync();
}

}  // namespace droves::kernels
