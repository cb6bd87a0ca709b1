#pragma once

#include "kernels/dynamics/leaves_to_root.hpp"

// The mass matrix and its factor M = L^T L, eliminated from the leaves to the root, which makes no fill-in
// (Featherstone, "Efficient Factorization of the Joint-Space Inertia Matrix for Branched Kinematic Trees", 2005).
//
// Row k of M is M_ka = S_a . (I_k S_k) for each ancestor a, where I_k sums the inertias below joint k. Eliminating a
// dof keeps that form, and only takes a term of rank one from I. So each row is built and eliminated in one go:
//
//   L_kk = sqrt(S_k . I_k S_k + diagonal_k),   U_k = I_k S_k / L_kk,   L_ka = S_a . U_k,   I_parent += I_k - U_k U_k^T.
//
// L is kept as S and U: twelve numbers a joint however deep the tree is, and O(1) work a joint in every solve.
namespace droves::kernels {

/// Factorises a dense 6x6 block in the same order, and leaves the inverses of the pivots on the diagonal.
template <class Real>
DROVES_INLINE Triangle6<Real> factorize_block(Triangle6<Real> M) {
  DROVES_UNROLL
  for (int k = 5; k >= 0; --k) {
    M(k, k) = inverse_sqrt(M(k, k));
    DROVES_UNROLL
    for (int i = 0; i < k; ++i) {
      M(k, i) *= M(k, k);
      DROVES_UNROLL
      for (int j = 0; j <= i; ++j) M(i, j) -= M(k, i) * M(k, j);
    }
  }
  return M;
}

/// L^-T f, for a block from `factorize_block` and anything with six parts.
template <class Real, class Force>
DROVES_INLINE Force solve_transposed(const Triangle6<Real>& L, Force f) {
  DROVES_UNROLL
  for (int k = 5; k >= 0; --k) {
    f[k] = f[k] * L(k, k);
    DROVES_UNROLL
    for (int j = 0; j < k; ++j) f[j] = f[j] - f[k] * L(k, j);
  }
  return f;
}

/// L^-1 w, for a block from `factorize_block`.
template <class Real>
DROVES_INLINE Spatial<Real> solve(const Triangle6<Real>& L, Spatial<Real> w) {
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) {
    DROVES_UNROLL
    for (int j = 0; j < k; ++j) w[k] -= L(k, j) * w[j];
    w[k] *= L(k, k);
  }
  return w;
}

/// A joint's row of the factor, and its part of w.
template <class Real>
struct Eliminated {
  JointFactor<Real> factor;
  Real inverse_pivot;
  Real w;
};

/// Takes a joint with the motion S out of its subtree. `b` is its part of the right-hand side.
template <class Real>
DROVES_INLINE Eliminated<Real> eliminate(Spatial<Real> S, const Real& diagonal, const Real& b,
                                         ArticulatedBody<Real>& subtree) {
  const Spatial<Real> momentum = subtree.inertia * S;
  const Real inverse_pivot = inverse_sqrt(dot(S, momentum) + diagonal);
  const Spatial<Real> U = momentum * inverse_pivot;
  const Real w = (b - dot(S, subtree.bias)) * inverse_pivot;

  subtree.inertia.subtract_square(U);
  subtree.bias = subtree.bias + U * w;
  return {{S * inverse_pivot, U}, inverse_pivot, w};
}

/// A joint's dv, from its part of w. Takes the `change` of velocity from the joint's parent to its own body.
template <class Real>
DROVES_INLINE Real substitute_back(const JointFactor<Real>& factor, Real inverse_pivot, Real w, Spatial<Real>& change) {
  const Real rest = w - dot(factor.U, change);
  change = change + factor.S * rest;
  return rest * inverse_pivot;
}

template <class Real>
DROVES_INLINE void eliminate_joint(const World<Real>& world, int joint, ArticulatedBody<Real>& subtree) {
  const Eliminated<Real> row =
      eliminate(fetch(world.factor(joint)).S, world.diagonal(joint), world.right_side()[joint], subtree);
  world.factor(joint) = row.factor;
  world.inverse_pivot(joint) = row.inverse_pivot;
  world.w()[joint] = row.w;
}

template <class Real>
DROVES_INLINE void eliminate_root(const World<Real>& world, int tree, int first_dof,
                                  const ArticulatedBody<Real>& whole) {
  const Triangle6<Real> L = factorize_block(whole.inertia);
  world.root_factor(tree) = {L};
  solve_transposed(L, Spatial<Real>::load(world.right_side() + first_dof) - whole.bias).store(world.w() + first_dof);
}

/// Reads the bodies' loads, the diagonal and the right-hand side b. Writes the factor, and
/// w = L^-T (b - bias_scale * bias forces). Returns synced.
template <class Team, class Real>
DROVES_INLINE void factorize(Team team, const Model<Real>& model, const World<Real>& world, Real bias_scale) {
  leaves_to_root(
      team, model, world, bias_scale,
      [&](int joint, ArticulatedBody<Real>& subtree) { eliminate_joint(world, joint, subtree); },
      [&](int tree, int first_dof, const ArticulatedBody<Real>& whole) {
        eliminate_root(world, tree, first_dof, whole);
      });
}

/// Replaces a further right-hand side b by w = L^-T b. Uses the chains' scratch. Returns synced.
template <class Team, class Real>
DROVES_INLINE void forward_substitute(Team team, const Model<Real>& model, const World<Real>& world) {
  const auto with_branches = [&](Spatial<Real> force, int first_branch, int branches) {
    for (int chain = first_branch; chain < first_branch + branches; ++chain)
      force = force + world.articulated_chain(chain).bias;
    return force;
  };
  Spatial<Real> force{};
  pass_over_joints<Towards::roots>(team, model.schedule, [&](Visit visit) {
    const JointFactor<Real> factor = fetch(world.factor(visit.body));
    force = with_branches(force, visit.first_branch, visit.branches);
    const Real w = world.right_side()[visit.body] * world.inverse_pivot(visit.body) - dot(factor.S, force);
    world.w()[visit.body] = w;
    force = force + factor.U * w;
    if (visit.chain != none) {
      world.articulated_chain(visit.chain).bias = force;
      force = {};
    }
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    const Spatial<Real> rest =
        Spatial<Real>::load(world.right_side() + tree.first_dof) - with_branches({}, tree.first_branch, tree.branches);
    solve_transposed(fetch(world.root_factor(t)).L, rest).store(world.w() + tree.first_dof);
  });
  team.sync();
}

template <class Real>
struct WeightedDof {
  Real velocity;  ///< its part of L v
  Real inverse_pivot;
};

/// One dof's part of L v, for the velocities before the step. Half the sum of the parts' squares is the kinetic energy,
/// with the diagonal counted as inertia. It walks to the root, and so is for steps that are rare.
template <class Real>
DROVES_INLINE WeightedDof<Real> weigh_velocity(const Model<Real>& model, const World<Real>& world, int dof) {
  if (dof >= model.joints) {
    int t = 0;
    while (!model.trees[t].free() || model.trees[t].first_dof + 6 <= dof) ++t;
    const Triangle6<Real>& L = world.root_factor(t).L;
    const int k = dof - model.trees[t].first_dof;
    Spatial<Real> v = world.root(t).velocity;
    Real sum = v[k] / L(k, k);
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < k; ++j) sum += L(k, j) * v[j];
    return {sum, L(k, k)};
  }
  const auto own_part = [&](int joint) { return world.joint(joint).velocity / world.inverse_pivot(joint); };
  Spatial<Real> of_parent = world.root(model.bodies[dof].tree).velocity;
  DROVES_DO_NOT_UNROLL
  for (int above = model.bodies[dof].parent; !model.is_root(above); above = model.bodies[above].parent)
    of_parent = of_parent + fetch(world.factor(above)).S * own_part(above);
  return {own_part(dof) + dot(fetch(world.factor(dof)).U, of_parent), world.inverse_pivot(dof)};
}

/// Replaces w by dv = L^-1 w. Uses the bodies' scratch. Returns synced.
template <class Team, class Real>
DROVES_INLINE void back_substitute(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    Spatial<Real> change{};
    if (tree.free()) {
      const RootFactor<Real> factor = fetch(world.root_factor(t));
      change = solve(factor.L, Spatial<Real>::load(world.w() + tree.first_dof));
      change.store(world.dv() + tree.first_dof);
    }
    world.body(model.root_of(t)).change = change;
  });
  team.sync();

  Spatial<Real> change{};
  pass_over_joints<Towards::leaves>(team, model.schedule, [&](Visit visit) {
    const JointFactor<Real> factor = fetch(world.factor(visit.body));
    if (visit.chain != none) change = world.body(model.bodies[visit.body].parent).change;
    world.dv()[visit.body] = substitute_back(factor, world.inverse_pivot(visit.body), world.w()[visit.body], change);
    if (visit.branches != 0) world.body(visit.body).change = change;
  });
}

}  // namespace droves::kernels
