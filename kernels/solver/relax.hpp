#pragma once

#include "kernels/solver/entries.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/spin_row.hpp"

namespace droves::kernels {

/// Row i's impulse after one relaxation from `impulse`, given the change of velocity so far.
template <Tier tier, class Real>
DROVES_INLINE Vec3<Real> relax(const World<Real>& world, int i, const RowCore<Real>& core, Vec3<Real> impulse,
                               Vec3<Real> change) {
  if (core.kind == RowKind::contact) return relax_contact(core.contact, impulse, change);
  if (tier >= Tier::mesh && core.kind == RowKind::spin && i > 0) {
    return relax_spin(core.spin, world.row(i - 1).core.impulse.x, impulse, change);
  }
  return relax_joint(core.joint, world.row(i).range, impulse, change.x);
}

/// The largest change of velocity that relaxing any one row would still make, in all lanes. Reads the solved w.
template <Tier tier, class Team, class Real>
DROVES_INLINE Real largest_residual(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  Real largest = 0;
  for_each(team, rows, [&](int i) {
    RowCore<Real> core = fetch(world.row(i).core);
    const Vec3<Real> change = velocity_change(world, core);
    if (core.kind == RowKind::joint) {
      JointRange<Real> range = world.row(i).range;
      if (tier == Tier::general && model.solver == Solver::admm) set_mobility(core.joint.mobility, core.joint, range);
      const Vec3<Real> step = relax_joint(core.joint, range, core.impulse, change.x) - core.impulse;
      largest = larger(largest, abs(along_directions(core.kind, step).x) * core.joint.mobility);
      return;
    }
    const bool spins = tier >= Tier::mesh && core.kind == RowKind::spin;
    const Real normal_mass = spins ? core.spin.normal_inertia : core.contact.normal_mass;
    const Real tangent_mass = spins ? core.spin.tangent_inertia : core.contact.tangent_mass;
    const Vec3<Real> step = (spins ? relax_spin(core.spin, world.row(i - 1).core.impulse.x, core.impulse, change)
                                   : relax_contact(core.contact, core.impulse, change)) -
                            core.impulse;
    if (normal_mass > 0) largest = larger(largest, abs(step.x) / normal_mass);
    if (tangent_mass > 0) largest = larger(largest, norm(Vec3<Real>{0, step.y, step.z}) / tangent_mass);
  });
  return team.largest(largest);
}

}  // namespace droves::kernels
