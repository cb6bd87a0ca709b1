#pragma once

#include "kernels/query/common.hpp"

namespace droves::kernels {

/// M a + bias forces, by the recursive Newton-Euler method.
template <class Real>
struct InverseDynamicsJob {
  const Real* accelerations;  ///< (worlds, nv), or null for none
  Real* forces;               ///< (worlds, nv); may be the same array

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    const Real* a = accelerations == nullptr || !world.present() ? nullptr : world.slice(accelerations, model.nv);
    for_each_dof(team, model, [&](int dof, int v_index) { world.w()[dof] = a == nullptr ? 0 : a[v_index]; });
    team.sync();
    // The same lane goes on to each body's load.
    for_each(team, a == nullptr ? 0 : model.bodies.size, [&](int body) {
      Spatial<Real>& acceleration = world.body(body).motion.acceleration;
      acceleration = acceleration + motion_by_w(model, world, body);
    });
    body_loads(team, model, world, /*stepping=*/false);

    leaves_to_root<Team, Real>(
        team, model, world, 1,
        [&](int joint, const Remainder<Real>& subtree) {
          const Real rotor = world.value(model.values.settings, joint).armature * world.w()[joint];
          world.w()[joint] = dot(world.factor(joint).S, subtree.bias) + rotor;
        },
        [&](int /*tree*/, int first_dof, const Remainder<Real>& whole) { whole.bias.store(world.w() + first_dof); });
    for_each_dof(team, model, [&](int dof, int v_index) {
      if (world.present()) world.slice(forces, model.nv)[v_index] = world.w()[dof];
    });
  }
};

}  // namespace droves::kernels
