#pragma once

#include "kernels/core/world.hpp"
#include "kernels/dynamics/passes.hpp"

namespace droves::kernels {

template <class Real>
DROVES_INLINE void add_load(const BodyLoad<Real>& load, Real bias_scale, ArticulatedBody<Real>& subtree) {
  subtree.inertia.add(load.inertia);
  subtree.bias = subtree.bias + load.bias * bias_scale;
}

template <class Real>
DROVES_INLINE void add_branch(const ArticulatedBody<Real>& branch, ArticulatedBody<Real>& subtree) {
  subtree.inertia.add(branch.inertia);
  subtree.bias = subtree.bias + branch.bias;
}

/// Adds a body, and the chains that branch from it, to `subtree`.
template <class Real>
DROVES_INLINE void gather(const World<Real>& world, int body, int first_branch, int branches, Real bias_scale,
                          ArticulatedBody<Real>& subtree) {
  add_load(fetch(world.body(body).load), bias_scale, subtree);
  DROVES_DO_NOT_UNROLL
  for (int chain = first_branch; chain < first_branch + branches; ++chain)
    add_branch(fetch(world.articulated_chain(chain)), subtree);
}

/// The end of `leaves_to_root`. Returns synced.
template <class Team, class Real, class AtFreeRoot>
DROVES_INLINE void gather_at_roots(Team team, const Model<Real>& model, const World<Real>& world, Real bias_scale,
                                   AtFreeRoot at_free_root) {
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    ArticulatedBody<Real> whole{};
    gather(world, model.root_of(t), tree.first_branch, tree.branches, bias_scale, whole);
    at_free_root(t, tree.first_dof, whole);
  });
  team.sync();
}

/// Sums the bodies' loads towards the roots. `at_joint(joint, subtree)` may change what is passed on, and
/// `at_free_root(tree, first_dof, whole)` gets what arrives. Returns synced.
template <class Team, class Real, class AtJoint, class AtFreeRoot>
DROVES_INLINE void leaves_to_root(Team team, const Model<Real>& model, const World<Real>& world, Real bias_scale,
                                  AtJoint at_joint, AtFreeRoot at_free_root) {
  ArticulatedBody<Real> subtree{};
  pass_over_joints<Towards::roots>(team, model.schedule, [&](Visit visit) {
    gather(world, visit.body, visit.first_branch, visit.branches, bias_scale, subtree);
    at_joint(visit.body, subtree);
    if (visit.chain != none) {
      world.articulated_chain(visit.chain) = subtree;
      subtree = {};
    }
  });

  gather_at_roots(team, model, world, bias_scale, at_free_root);
}

}  // namespace droves::kernels
