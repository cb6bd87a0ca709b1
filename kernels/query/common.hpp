#pragma once

#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/cholesky.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/episode/state.hpp"

namespace droves::kernels {

/// Calls `work(dof, v_index)` for each dof, on some lane. Does not sync.
template <class Team, class Real, class Work>
DROVES_INLINE void for_each_dof(Team team, const Model<Real>& model, Work work) {
  for_each(team, model.joints, [&](int j) { work(j, model.frames[j].v_index); });
  for_each(team, 6 * model.trees.size, [&](int i) {
    const TreeInfo<Real>& tree = model.trees[i / 6];
    if (tree.free()) work(tree.first_dof + i % 6, tree.v_index + i % 6);
  });
}

/// Fills a world's part of an array with zeros, and returns it. Returns synced.
template <class Team, class Real>
DROVES_INLINE Real* cleared(Team team, const World<Real>& world, Real* array, int width) {
  Real* part = world.slice(array, width);
  for_each(team, world.present() ? width : 0, [&](int i) { part[i] = 0; });
  team.sync();
  return part;
}

/// From the batch's q and v to the bodies' motions. Returns synced.
template <class Team, class Real>
DROVES_INLINE void current_motions(Team team, const Model<Real>& model, const World<Real>& world) {
  load_state(team, model, world);
  forward_kinematics(team, model, world);
}

/// From the bodies' motions to the factor of M, armature included, and w = L^-T (b - bias_scale * bias forces), where
/// `b(v_index)` gives the right-hand side. Returns synced.
template <class Team, class Real, class RightSide>
DROVES_INLINE void factorize_mass(Team team, const Model<Real>& model, const World<Real>& world, Real bias_scale,
                                  RightSide b) {
  for_each(team, model.joints, [&](int j) { world.diagonal(j) = world.value(model.values.settings, j).armature; });
  for_each_dof(team, model, [&](int dof, int v_index) { world.right_side()[dof] = world.present() ? b(v_index) : 0; });
  body_loads(team, model, world, /*stepping=*/false);
  factorize(team, model, world, bias_scale);
}

/// A link's origin, from that of its tree. Reads the bodies' motions.
template <class Real>
DROVES_INLINE Vec3<Real> origin_of(const World<Real>& world, const LinkFrame<Real>& link) {
  return world.body(link.body).motion.pose * link.X_BL.position;
}

}  // namespace droves::kernels
