#pragma once

#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/dynamics/leaves_to_root.hpp"

namespace droves::kernels {

/// Replaces the accelerations in `dv` by the `right_side` that gives them, bias forces included, by the recursive
/// Newton-Euler method. `diagonal(joint)` is added to M. Reads the bodies' motions, and overwrites them. Returns
/// synced.
template <class Team, class Real, class Diagonal>
DROVES_INLINE void newton_euler(Team team, const Model<Real>& model, const World<Real>& world, bool accelerated,
                                bool stepping, Diagonal diagonal) {
  // The same lane goes on to each body's load.
  for_each(team, accelerated ? model.bodies.size : 0, [&](int body) {
    Spatial<Real>& acceleration = world.body(body).motion.acceleration;
    acceleration = acceleration + motion_by_dv(model, world, body);
  });
  body_loads(team, model, world, stepping);
  leaves_to_root<Team, Real>(
      team, model, world, 1,
      [&](int joint, const ArticulatedBody<Real>& subtree) {
        world.right_side()[joint] = dot(world.factor(joint).S, subtree.bias) + diagonal(joint) * world.dv()[joint];
      },
      [&](int /*tree*/, int first_dof, const ArticulatedBody<Real>& whole) {
        whole.bias.store(world.right_side() + first_dof);
      });
}

}  // namespace droves::kernels
