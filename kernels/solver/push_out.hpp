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
DROVES_INLINE Real push_out_speed(const ConstantsFor<Real>& model, Real overlap) {
  // A shallow rest would be left to the velocities.
  const MaskOf<Real> ends = overlap < fastest_push_out<Real> * model.h + Real(1.2) * shallow_overlap<Real>;
  return choose(ends, overlap * model.inverse_h, fastest_push_out<Real>);
}

/// Readies the terms of a solved contact, whose velocity along its normal has gained `change`, for pushing out.
template <class Real>
DROVES_INLINE void turn_to_push_out(const ConstantsFor<Real>& model, Real change, Real overlap,
                                    ContactTerms<Real>& terms) {
  const Real slack = larger(terms.bias.x + change, Real(0));
  terms.bias = {slack - push_out_speed(model, overlap), 0, 0};
  terms.friction = terms.tangent_mass = 0;
}

/// The same for a joint.
template <class Real>
DROVES_INLINE void turn_to_push_out(const ConstantsFor<Real>& model, Real change, JointTerms<Real>& terms,
                                    JointRange<Real>& range) {
  terms.velocity = clamp(terms.velocity + change, range.lowest, range.highest);
  terms.effort = terms.friction = 0;
  const Real speed = push_out_speed(model, abs(range.overlap));
  range.lowest += choose(range.overlap > 0, speed, Real(0));
  range.highest -= choose(range.overlap < 0, speed, Real(0));
}

template <class Real>
DROVES_INLINE void turn_to_push_out(const Model<Real>& model, const World<Real>& world, Row<Real>& row) {
  RowCore<Real>& core = row.core;
  const Real change = velocity_change(world, core).x;
  core.impulse = {};
  if (core.kind == RowKind::contact) {
    turn_to_push_out<Real>(model, change, core.event == RowEvent::overlap ? row.place.overlap : 0, core.contact);
  } else if (core.kind == RowKind::spin) {
    core.spin = {};
  } else {
    turn_to_push_out(model, change, core.joint, row.range);
  }
}

/// For how long the solution acts, if its fastest dof has this speed [s].
template <class Real>
DROVES_INLINE Real push_out_time(const ConstantsFor<Real>& model, Real speed) {
  const Real largest_shift = Real(0.2);  // an overlap that cannot be left asks for any [rad]
  return model.h * largest_shift / larger(model.h * speed, largest_shift);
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
  back_substitute(team, model, world);
  Real speed = 0;
  for_each(team, model.nv, [&](int dof) { speed = larger(speed, abs(world.dv()[dof])); });
  const Real time = push_out_time<Real>(model, team.largest(speed));
  for_each(team, model.nv, [&](int dof) {
    const Real solved = world.shift()[dof];
    world.shift()[dof] = time * world.dv()[dof];
    world.w()[dof] = solved;
  });
  for_each(team, rows, [&](int i) { world.row(i) = world.set_aside_rows()[i]; });
  team.sync();
}

}  // namespace droves::kernels
