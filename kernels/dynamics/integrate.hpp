#pragma once

#include "kernels/dynamics/free_body.hpp"

namespace droves::kernels {

/// Semi-implicit Euler: adds dv, which `w` holds, to the velocities, and moves by the new ones. Does not sync.
template <class Team, class Real>
DROVES_INLINE void integrate(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, model.joints, [&](int j) {
    const JointState<Real> state = world.joint(j);
    const Real velocity = state.velocity + world.w()[j];
    world.joint(j) = {state.position + model.h * velocity, velocity};
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    RootState<Real> root = fetch(world.root(t));
    root.velocity = root.velocity + Spatial<Real>::load(world.w() + tree.first_dof);
    if (tree.lone()) {
      coast(world.value(model.values.inertias, model.root_of(t)), model.h, root);
    } else {
      root.X_WB = {normalized(exponential(root.velocity.angular * model.h) * root.X_WB.rotation),
                   root.X_WB.position + root.velocity.linear * model.h};
    }
    world.root(t) = root;
  });
}

}  // namespace droves::kernels
