#pragma once

#include "kernels/dynamics/free_body.hpp"

namespace droves::kernels {

/// The share of the step that passes before a tree's first bounce, or 0 if it has none.
template <Tier tier, class Real>
DROVES_INLINE Real before_impact(const Model<Real>& model, const World<Real>& world, int rows, int tree) {
  if (tier == Tier::walker || !model.bouncy) return 0;
  Real first = 1;
  for (int i = 0; i < rows; ++i) {
    const Row<Real>& row = world.row(i);
    if (row.core.kind != RowKind::contact || row.core.impulse.x == 0) continue;
    if (model.bodies[row.body].tree == tree || (row.other_body != none && model.bodies[row.other_body].tree == tree)) {
      first = smaller(first, row.place.impact);
    }
  }
  return first < 1 ? first : 0;
}

/// Semi-implicit Euler: adds dv, which `w` holds, to the velocities, and moves by the new ones. A tree that bounces
/// moves by the old ones until it hits. Does not sync.
template <Tier tier, class Team, class Real>
DROVES_INLINE void integrate(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  for_each(team, model.joints, [&](int j) {
    const JointState<Real> state = world.joint(j);
    const Real velocity = state.velocity + world.w()[j];
    Real position = state.position + model.h * velocity;
    if constexpr (tier >= Tier::mesh) {
      position -= model.h * before_impact<tier>(model, world, rows, model.bodies[j].tree) * world.w()[j];
    }
    world.joint(j) = {position, velocity};
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    RootState<Real> root = fetch(world.root(t));
    const Spatial<Real> change = Spatial<Real>::load(world.w() + tree.first_dof);
    const Spatial<Real> excess = change * (model.h * before_impact<tier>(model, world, rows, t));
    root.velocity = root.velocity + change;
    if (tree.lone()) {
      coast(world.value(model.values.inertias, model.root_of(t)), model.h, excess, root);
    } else {
      const Spatial<Real> move = root.velocity * model.h - excess;
      root.X_WB = {normalized(exponential(move.angular) * root.X_WB.rotation), root.X_WB.position + move.linear};
    }
    world.root(t) = root;
  });
}

}  // namespace droves::kernels
