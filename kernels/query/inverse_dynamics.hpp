#pragma once

#include "kernels/dynamics/newton_euler.hpp"
#include "kernels/query/common.hpp"

namespace droves::kernels {

/// M a + bias forces.
template <class Real>
struct InverseDynamicsJob {
  const Real* accelerations;  ///< (worlds, nv), or null for none
  Real* forces;               ///< (worlds, nv); may be the same array

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    const Real* a = accelerations == nullptr || !world.present() ? nullptr : world.slice(accelerations, model.nv);
    for_each_dof(team, model, [&](int dof, int v_index) { world.dv()[dof] = a == nullptr ? 0 : a[v_index]; });
    team.sync();
    newton_euler(team, model, world, a != nullptr, /*stepping=*/false,
                 [&](int joint) { return world.value(model.values.settings, joint).armature; });
    for_each_dof(team, model, [&](int dof, int v_index) {
      if (world.present()) world.slice(forces, model.nv)[v_index] = world.right_side()[dof];
    });
  }
};

}  // namespace droves::kernels
