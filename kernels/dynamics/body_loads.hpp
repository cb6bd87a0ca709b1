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

/// The sum of the users' forces on a body's links.
template <class Real>
DROVES_INLINE Spatial<Real> external_force(const Model<Real>& model, const WorldData<Real>& world, int body,
                                           const Pose<Real>& pose) {
  const Real* forces = world.slice(world.batch().external_force, 6 * model.listed_links.size);
  Spatial<Real> sum{};
  DROVES_DO_NOT_UNROLL
  for (int l = model.first_link[body]; l != none; l = model.links[l].next_in_body) {
    if (model.links[l].listed == none) continue;
    const Spatial<Real> push = Spatial<Real>::load(forces + 6 * model.links[l].listed);
    sum = sum + Spatial<Real>{push.linear, add_cross(push.angular, pose * model.links[l].X_BL.position, push.linear)};
  }
  return sum;
}

/// A body's inertia and its Newton-Euler force I a + v x* I v.
template <class Real>
DROVES_INLINE BodyLoad<Real> load_of(const BodyMotion<Real>& motion, const BodyInertia<Real>& own) {
  const RigidInertia<Real> I = inertia_at(motion.pose, own);
  return {I, add_force_cross(I * motion.acceleration, motion.velocity, I * motion.velocity)};
}

/// Replaces each body's motion by its load. When `stepping`, external forces are taken off, and a lone body gets no
/// velocity term, as free_body.hpp accounts for it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void body_loads(Team team, const Model<Real>& model, const World<Real>& world, bool stepping) {
  for_each(team, model.bodies.size, [&](int b) {
    BodyMotion<Real> motion = fetch(world.body(b).motion);
    if (stepping && model.is_root(b) && model.trees[b - model.joints].branches == 0) motion.velocity = {};
    BodyLoad<Real> load = load_of(motion, fetch(world.value(model.values.inertias, b)));
    if (stepping && world.batch().external_force != nullptr)
      load.bias = load.bias - external_force(model, world, b, motion.pose);
    world.body(b).load = load;
  });
  team.sync();
}

}  // namespace droves::kernels
