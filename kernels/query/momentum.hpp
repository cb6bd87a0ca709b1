#pragma once

#include "kernels/query/body_momentum.hpp"
#include "kernels/query/common.hpp"

namespace droves::kernels {

/// The centre of mass and the momentum of the bodies that can move, in one tree or in all.
template <class Real>
struct MomentumJob {
  Real* centers;  ///< (worlds, 3), or null
  Real* momenta;  ///< (worlds, 6), or null: linear, then angular about the centre of mass
  int tree;       ///< none for all

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    // Sums are taken about a tree's origin, which is near, and not about the world's.
    const Vec3<Real> origin = world.root(larger(tree, 0)).X_WB.position;
    MomentumSum<Real> sum;
    for_each(team, model.bodies.size, [&](int b) {
      const BodyInfo body = model.bodies[b];
      if (body.depth > 0 && (tree == none || body.tree == tree)) sum.add(model, world, b, origin);
    });
    sum = {team.sum(sum.mass), sum_over(team, sum.moment), sum_over(team, sum.momentum)};
    if (!world.present() || team.lane() != 0) return;
    if (centers != nullptr) (origin + sum.center()).store(world.slice(centers, 3));
    if (momenta != nullptr) sum.about_center().store(world.slice(momenta, 6));
  }
};

}  // namespace droves::kernels
