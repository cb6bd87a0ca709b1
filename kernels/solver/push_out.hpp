#pragma once

#include "kernels/dynamics/cholesky.hpp"
#include "kernels/solver/entries.hpp"
#include "kernels/solver/gap.hpp"

// An overlap is removed by moving the bodies, and leaves their velocities alone. The solved rows are solved once more,
// with no friction and no drives, for a velocity that lasts for this step only. It takes the overlaps out, and keeps
// every other row within what that allows.
namespace droves::kernels {

/// [m/s or rad/s]
template <class Real>
inline constexpr Real fastest_push_out = Real(1);

template <class Real>
DROVES_INLINE Real push_out_speed(const Model<Real>& model, Real overlap) {
  // A shallow rest would be left to the velocities.
  const bool ends = overlap < fastest_push_out<Real> * model.h + Real(1.2) * shallow_overlap<Real>;
  return ends ? overlap * model.inverse_h : fastest_push_out<Real>;
}

/// A solved row, as it is for pushing out.
template <class Real>
DROVES_INLINE void turn_to_push_out(const Model<Real>& model, const World<Real>& world, Row<Real>& row) {
  RowCore<Real>& core = row.core;
  const Real change = velocity_change(world, core).x;
  const bool overlaps = core.event == RowEvent::overlap;
  core.impulse = {};
  if (core.kind == RowKind::contact) {
    const Real slack = larger(core.contact.bias.x + change, Real(0));
    core.contact.bias = {slack - (overlaps ? push_out_speed(model, row.place.overlap) : 0), 0, 0};
    core.contact.friction = core.contact.tangent_mass = 0;
  } else if (core.kind == RowKind::spin) {
    core.spin = {};
  } else {
    JointRange<Real>& range = row.range;
    core.joint.velocity = clamp(core.joint.velocity + change, range.lowest, range.highest);
    core.joint.effort = core.joint.friction = 0;
    const Real speed = overlaps ? push_out_speed(model, abs(range.overlap)) : 0;
    range.lowest += range.overlap > 0 ? speed : 0;
    range.highest -= range.overlap < 0 ? speed : 0;
  }
}

/// How exactly the overlaps are taken out, as a residual [m/s or rad/s].
template <class Real>
DROVES_INLINE Real push_out_tolerance(const Model<Real>& model) {
  return allowed_overlap<Real> / 10 * model.inverse_h;
}

/// Sets the solved rows and w aside, and readies them to be solved again. Returns synced.
template <class Team, class Real>
DROVES_LARGE void begin_push_out(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  for_each(team, rows, [&](int i) {
    world.set_aside_rows()[i] = world.row(i);
    turn_to_push_out(model, world, world.row(i));
  });
  team.sync();
  for_each(team, model.nv, [&](int dof) {
    world.shift()[dof] = world.w()[dof];
    world.w()[dof] = 0;
  });
  team.sync();
}

/// Makes the world's shift of the new solution, and brings the old one back. Overwrites the entries. Returns synced.
template <class Team, class Real>
DROVES_LARGE void end_push_out(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  constexpr Real largest_shift = Real(0.2);  // an overlap that cannot be left asks for any [rad]
  back_substitute(team, model, world);
  Real farthest = largest_shift;
  for_each(team, model.nv, [&](int dof) { farthest = larger(farthest, model.h * abs(world.w()[dof])); });
  const Real time = model.h * largest_shift / team.largest(farthest);
  for_each(team, model.nv, [&](int dof) {
    const Real solved = world.shift()[dof];
    world.shift()[dof] = time * world.w()[dof];
    world.w()[dof] = solved;
  });
  for_each(team, rows, [&](int i) { world.row(i) = world.set_aside_rows()[i]; });
  team.sync();
}

}  // namespace droves::kernels
