#pragma once

#include "kernels/query/common.hpp"

namespace droves::kernels {

template <class Real>
struct JacobianJob {
  Real* jacobians;  ///< (worlds, 6, nv)
  int listed_link;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    current_motions(team, model, world);
    Real* J = cleared(team, world, jacobians, 6 * model.nv);
    if (!world.present()) return;

    const LinkFrame<Real> link = model.links[model.listed_links[listed_link]];
    const Vec3<Real> point = origin_of(world, link);
    // A lane for each row.
    for_each(team, 6, [&](int row) {
      const auto put = [&](int v_index, Spatial<Real> S) {
        S.linear = at_point(S, point);
        J[row * model.nv + v_index] = S[row];
      };
      for (int j = link.body; !model.is_root(j); j = model.bodies[j].parent) {
        put(model.frames[j].v_index, world.factor(j).S);
      }
      const TreeInfo<Real> tree = model.trees[model.bodies[link.body].tree];
      for (int k = 0; k < (tree.free() ? 6 : 0); ++k) {
        Spatial<Real> S{};
        S[k] = 1;
        put(tree.v_index + k, S);
      }
    });
  }
};

}  // namespace droves::kernels
