#pragma once

#include "kernels/solver/entries.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/spin_row.hpp"

namespace droves::kernels {

/// The impulse of row i after one relaxation, given the change of velocity so far. `core` and `range` may be
/// copies of the row's.
template <class Real>
DROVES_INLINE Vec3<Real> relax_row(const World<Real>& world, int i, const RowCore<Real>& core,
                                   const JointRange<Real>& range, Vec3<Real> change) {
  if (core.kind == RowKind::contact) return relax_contact(core.contact, core.impulse, change);
  if (core.kind == RowKind::spin) {
    return relax_spin(core.spin, world.row(i - 1).core.impulse.x, core.impulse, change);
  }
  return relax_joint(core.joint, range, core.impulse, change.x);
}

/// The change of a row's velocity that a relaxation's `step` of its impulse stands for.
template <class Real>
DROVES_INLINE Real speed_of_contact_step(Real normal_mass, Real tangent_mass, Vec3<Real> step) {
  // A direction with no mass takes no step.
  const Real tiny = Real(1e-25);
  return larger(quick_quotient(abs(step.x), normal_mass + tiny), quick_quotient(tangential(step), tangent_mass + tiny));
}

template <class Real>
DROVES_INLINE Real speed_of_joint_step(const JointTerms<Real>& terms, Vec3<Real> step) {
  return abs(step.x + step.y + step.z) * terms.mobility;
}

template <class Real>
DROVES_INLINE Real speed_of_step(const RowCore<Real>& core, Vec3<Real> step) {
  if (core.kind == RowKind::joint) return speed_of_joint_step(core.joint, step);
  const bool spins = core.kind == RowKind::spin;
  return speed_of_contact_step(spins ? core.spin.normal_inertia : core.contact.normal_mass,
                               spins ? core.spin.tangent_inertia : core.contact.tangent_mass, step);
}

/// The change of velocity that relaxing a row once more would make.
template <class Real>
DROVES_INLINE Real residual_of(const World<Real>& world, int i, Vec3<Real> change) {
  const RowCore<Real> core = fetch(world.row(i).core);
  return speed_of_step(core, relax_row(world, i, core, world.row(i).range, change) - core.impulse);
}

/// Reads the solved w and updates the contacts' slip. Returns the rows' largest residual in all lanes, or else 0.
/// Returns synced.
template <class Team, class Real>
DROVES_INLINE Real finish_rows(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                               bool with_residual) {
  Real largest = 0;
  for_each(team, rows, [&](int i) {
    Row<Real>& row = world.row(i);
    if (!with_residual && row.core.kind != RowKind::contact) return;
    const Vec3<Real> change = velocity_change(world, row.core);
    if (with_residual) largest = larger(largest, residual_of(world, i, change));
    if (row.core.kind == RowKind::contact)
      move_anchor(model, row.core.contact, row.core.impulse, change, row.place.slip);
  });
  team.sync();
  return with_residual ? team.largest(largest) : 0;
}

}  // namespace droves::kernels
