#pragma once

#include "kernels/solver/equality_rows.hpp"

// Equalities, of mimic joints and closed loops, are solved exactly and take no part in the sweeps, which would not get
// a gripper's light links to agree. Each asks that Y . w + bias = 0. Made orthonormal, they are met by projecting w
// once; every other row's Y is projected too, so no impulse can upset them, and each row feels the inertia of the whole
// mechanism.
namespace droves::kernels {

template <class Team, class Real>
DROVES_INLINE Real product(Team team, const Coupling& tree, const Real* a, const Real* b) {
  Real part = 0;
  for_each(team, tree.dofs, [&](int i) { part += a[i] * b[i]; });
  return team.sum(part);
}

/// One step of modified Gram-Schmidt, and the projection of w. A lane keeps to its own parts, so none needs a sync.
template <class Team, class Real>
DROVES_INLINE void impose_equality(Team team, const World<Real>& world, const Coupling& tree, int e, Real noise) {
  Real* Y = world.basis(tree, e);
  for (int earlier = 0; earlier < e; ++earlier) {
    const Real* unit = world.basis(tree, earlier);
    const Real along = product(team, tree, Y, unit);
    for_each(team, tree.dofs + 1, [&](int i) { Y[i] -= along * unit[i]; });
  }

  // One that the others imply is left out.
  const Real square = product(team, tree, Y, Y);
  const Real scale = square > noise ? inverse_sqrt(square) : 0;
  Real part = 0;
  for_each(team, tree.dofs + 1, [&](int i) {
    Y[i] *= scale;
    part += i < tree.dofs ? Y[i] * world.w()[tree.dof_at(i)] : Y[i];
  });
  const Real excess = team.sum(part);
  for_each(team, tree.dofs, [&](int i) { world.w()[tree.dof_at(i)] -= excess * Y[i]; });
}

/// Reads the factor, the closures and `bias_of(mimic)`; writes the trees' bases, and projects w. Returns synced.
template <class Team, class Real, class BiasOf>
DROVES_INLINE void impose_equalities(Team team, const Model<Real>& model, const World<Real>& world, BiasOf bias_of) {
  if (model.equalities == 0) return;
  for (int t = 0; t < model.trees.size; ++t) {
    const Coupling tree = model.couplings[t];
    for_each(team, tree.mimics, [&](int e) { open_mimic(model, world, tree, e, bias_of); });
    for_each(team, tree.loops(), [&](int loop) { open_loop(model, world, tree, loop); });
    team.sync();
    Real noise = 0;
    for (int e = 0; e < tree.equalities; ++e) {
      // A flat linkage cannot leave its plane, so one of its loop's three rows is nothing but the others' rounding.
      if (e < tree.mimics) {
        noise = 1000 * epsilon<Real> * epsilon<Real> * product(team, tree, world.basis(tree, e), world.basis(tree, e));
      } else if ((e - tree.mimics) % 3 == 0) {
        noise = 0;
        for (int k = e; k < e + 3; ++k)
          noise += Real(1e-7) * product(team, tree, world.basis(tree, k), world.basis(tree, k));
      }
      impose_equality(team, world, tree, e, noise);
    }
  }
  team.sync();
}

/// Takes from a row's entries for a whole tree what its equalities forbid, by one lane.
template <class Real>
DROVES_INLINE void project_entries(const World<Real>& world, const Coupling& tree, Entry<Real>* entries,
                                   Response<Real>& response) {
  for (int e = 0; e < tree.equalities; ++e) {
    const Real* unit = world.basis(tree, e);
    Vec3<Real> along{};
    for (int i = 0; i < tree.dofs; ++i) along = along + fetch(entries[i]).y * unit[i];
    for (int i = 0; i < tree.dofs; ++i) entries[i].y = fetch(entries[i]).y - along * unit[i];
    response.offset = response.offset - along * unit[tree.dofs];
    response.noise += 1000 * epsilon<Real> * epsilon<Real> * dot(along, along);
  }
}

}  // namespace droves::kernels
