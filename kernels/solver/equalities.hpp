#pragma once

#include "kernels/solver/gap.hpp"
#include "kernels/solver/path.hpp"

// Equalities, such as mimic joints, are solved exactly and take no part in the sweeps, which would not get a gripper's
// light links to agree. Each asks that Y . w + bias = 0. Made orthonormal, they are met by projecting w once; every
// other row's Y is projected too, so no impulse can upset them, and each row feels the inertia of the whole mechanism.
namespace droves::kernels {

/// A position error is taken back by at most this much in a step [rad or m].
template <class Real>
inline constexpr Real largest_equality_correction = Real(0.05);

template <class Real>
DROVES_INLINE void open_mimic(const Model<Real>& model, const World<Real>& world, const Coupling& tree, int e) {
  const Mimic<Real> mimic = model.mimics[tree.first_equality + e];
  Real* Y = world.basis(tree, e);
  for (int i = 0; i < tree.dofs; ++i) Y[i] = 0;
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < 2; ++side) {
    carry_to_root<Real>(model, world, side == 0 ? mimic.follower : mimic.leader, side == 0 ? 1 : -mimic.multiplier, {},
                        [&](int dof, Vec3<Real> y) { Y[tree.place_of(dof)] += y.x; });
  }
  const JointState<Real> follower = world.joint(mimic.follower);
  const JointState<Real> leader = world.joint(mimic.leader);
  const Real error = follower.position - (mimic.multiplier * leader.position + mimic.offset);
  const Real most = largest_equality_correction<Real>;
  Y[tree.dofs] = follower.velocity - mimic.multiplier * leader.velocity +
                 clamp(correction_share<Real> * error, -most, most) * model.inverse_h;
}

/// One step of modified Gram-Schmidt, and the projection of w. A lane keeps to its own parts, so none needs a sync.
template <class Team, class Real>
DROVES_INLINE void impose_equality(Team team, const World<Real>& world, const Coupling& tree, int e) {
  const auto product = [&](const Real* a, const Real* b) {
    Real part = 0;
    for_each(team, tree.dofs, [&](int i) { part += a[i] * b[i]; });
    return team.sum(part);
  };
  Real* Y = world.basis(tree, e);
  const Real square_before = product(Y, Y);
  for (int earlier = 0; earlier < e; ++earlier) {
    const Real* unit = world.basis(tree, earlier);
    const Real along = product(Y, unit);
    for_each(team, tree.dofs + 1, [&](int i) { Y[i] -= along * unit[i]; });
  }

  // One that the others imply is left out.
  const Real square = product(Y, Y);
  const Real scale = square > 1000 * epsilon<Real> * epsilon<Real> * square_before ? inverse_sqrt(square) : 0;
  Real part = 0;
  for_each(team, tree.dofs + 1, [&](int i) {
    Y[i] *= scale;
    part += i < tree.dofs ? Y[i] * world.w()[tree.dof_at(i)] : Y[i];
  });
  const Real excess = team.sum(part);
  for_each(team, tree.dofs, [&](int i) { world.w()[tree.dof_at(i)] -= excess * Y[i]; });
}

/// Reads the factor; writes the trees' bases, and projects w. Returns synced.
template <class Team, class Real>
DROVES_INLINE void impose_equalities(Team team, const Model<Real>& model, const World<Real>& world) {
  if (model.mimics.size == 0) return;
  for (int t = 0; t < model.trees.size; ++t) {
    const Coupling tree = model.couplings[t];
    for_each(team, tree.equalities, [&](int e) { open_mimic(model, world, tree, e); });
    team.sync();
    for (int e = 0; e < tree.equalities; ++e) impose_equality(team, world, tree, e);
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
