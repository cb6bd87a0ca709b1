#pragma once

#include "kernels/dynamics/drives.hpp"
#include "kernels/solver/gap.hpp"
#include "kernels/solver/warm_start.hpp"

// A joint's row: its dry friction, its limits, and its drive while that is near a bound. Bounds that look out of reach
// get no row. They are checked after the solve, and if one was passed after all, the step is solved again with it.
namespace droves::kernels {

/// A drive is watched from this share of its bounds on.
template <class Real>
inline constexpr Real watched_share = Real(0.8);

/// A drive so stiff that half a radian a second saturates it often asks for far more than it ends up giving, and the
/// sweeps are slow on such rows. It gets one only if it was saturated in the last step, or turns out to be in this.
template <class Real>
DROVES_INLINE bool drive_is_likely_bound(const World<Real>& world, int joint, const JointSettings<Real>& settings,
                                         JointState<Real> state, const Drive<Real>& drive, int warm_starts) {
  if (!strains(drive, drive.impulse, state.velocity, settings.velocity_limit, watched_share<Real>)) return false;
  if (drive.gain <= 2 * drive.effort) return true;
  const Real last = recall(world, warm_starts, RowId::of_joint(joint)).impulse.x;
  return strains(drive, last, state.velocity, settings.velocity_limit, Real(0.999));
}

template <class Real>
DROVES_INLINE bool limit_is_near(const Model<Real>& model, const JointSettings<Real>& settings,
                                 JointState<Real> state) {
  // The margin for contacts, at the end of a lever of 10 cm.
  const Real margin = 10 * model.contact_margin;
  const Real ahead = state.position + 2 * model.h * state.velocity;
  const Real room = smaller(smaller(state.position, ahead) - settings.lower,  //
                            settings.upper - larger(state.position, ahead));
  return room < margin;
}

template <class Real>
DROVES_INLINE Row<Real> open_joint_row(const Model<Real>& model, int joint, const JointSettings<Real>& settings,
                                       JointState<Real> state, const Drive<Real>& drive, bool with_drive) {
  Row<Real> row{};
  row.core.kind = RowKind::joint;
  row.core.joint = {.velocity = state.velocity,
                    .mobility = 0,
                    .inertia = 0,
                    .drive_impulse = drive.impulse,
                    .drive_gain = drive.gain,
                    .effort = with_drive ? drive.effort : 0,
                    .velocity_limit = settings.velocity_limit,
                    .friction = model.h * settings.friction};
  const Real above_lower = state.position - settings.lower;
  const Real below_upper = settings.upper - state.position;
  row.range = {.lowest = least_parting_speed(model, above_lower),
               .highest = -least_parting_speed(model, below_upper),
               .droop = drive.droop,
               .motor_inertia = 0,
               .softening = 1,
               .overlap = excess_overlap(above_lower) - excess_overlap(below_upper)};
  row.body = static_cast<std::int16_t>(joint);
  row.other_body = none;
  row.id = RowId::of_joint(joint);
  return row;
}

/// Writes each joint's part of the diagonal to `pivot` and its impulse to `w`, and opens the joints' rows. On a first
/// attempt it chooses the bounds to watch. Does not sync.
template <class Team, class Real>
DROVES_INLINE void apply_joints(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                bool first_attempt, int warm_starts, int& rows) {
  for_each(team, model.nv - model.joints, [&](int i) { world.w()[model.joints + i] = 0; });
  for_each_together(team, running ? model.joints : 0, model.joints, [&](int index, bool mine) {
    const int j = mine ? index : 0;
    const JointSettings<Real> settings = fetch(world.value(model.values.settings, j));
    const JointState<Real> state = world.joint(j);
    Drive<Real> drive{};
    JointWatch watch{};
    if (mine) {
      drive = drive_of(model, world, j, settings, state);
      watch = first_attempt ? JointWatch{drive_is_likely_bound(world, j, settings, state, drive, warm_starts),
                                         limit_is_near(model, settings, state)}
                            : world.watch(j);
      world.watch(j) = watch;
      const Real damping = model.h * settings.damping;
      world.pivot(j) = settings.armature + damping + (watch.drive ? 0 : drive.gain);
      world.w()[j] = (watch.drive ? 0 : drive.impulse) - damping * state.velocity;
    }
    const bool needs_row = mine && (watch.drive || watch.limits || settings.friction > 0);
    const int slot = team.claim_if(needs_row, rows);
    if (needs_row) world.row(slot) = open_joint_row(model, j, settings, state, drive, watch.drive);
  });
}

/// Given dv in `w`, starts to watch the bounds that it passes. Returns whether this lane found any. Does not sync.
template <class Team, class Real>
DROVES_INLINE bool watch_passed_bounds(Team team, const Model<Real>& model, const World<Real>& world) {
  bool found = false;
  for_each(team, model.joints, [&](int j) {
    const JointSettings<Real> settings = fetch(world.value(model.values.settings, j));
    const JointState<Real> state = world.joint(j);
    const JointWatch watch = world.watch(j);
    const Drive<Real> drive = drive_of(model, world, j, settings, state);
    const Real change = world.w()[j];
    const Real velocity = state.velocity + change;
    const Real position = state.position + model.h * velocity;

    const bool drive_passed =
        !watch.drive && strains(drive, drive.impulse - drive.gain * change, velocity, settings.velocity_limit, Real(1));
    const bool limit_passed = !watch.drive && !watch.limits && (position < settings.lower || position > settings.upper);
    if (drive_passed || limit_passed) {
      world.watch(j) = {watch.drive || drive_passed, true};
      found = true;
    }
  });
  return found;
}

/// Given dv in `w`, and the shift if the world is `shifted`, writes to `pivot` the impulse that each drive gave: its
/// law at the end of the step, or what its row holds. Returns synced.
template <class Team, class Real>
DROVES_INLINE void report_drives(Team team, const Model<Real>& model, const World<Real>& world, bool running, int rows,
                                 bool shifted) {
  for_each(team, running ? model.joints : 0, [&](int j) {
    const JointSettings<Real> settings = fetch(world.value(model.values.settings, j));
    const Drive<Real> drive = drive_of(model, world, j, settings, world.joint(j));
    const Real spring = shifted ? model.h * settings.kp * world.shift()[j] : 0;
    world.pivot(j) = clamp(drive.impulse - drive.gain * world.w()[j] - spring, -drive.effort, drive.effort);
  });
  team.sync();
  for_each(team, running ? rows : 0, [&](int i) {
    const Row<Real>& row = world.row(i);
    if (row.core.kind == RowKind::joint && world.watch(row.body).drive) world.pivot(row.body) = row.core.impulse.x;
  });
  team.sync();
}

/// Readies a row's terms for a joint that yields by `mobility`.
template <class Real>
DROVES_INLINE void set_mobility(Real mobility, JointTerms<Real>& terms, JointRange<Real>& range) {
  // The drive feels its own impulse: p = impulse - gain (others' dv + mobility p).
  range.softening = 1 / (1 + terms.drive_gain * mobility);
  terms.mobility = mobility;
  terms.inertia = mobility > 0 ? 1 / mobility : 0;
  range.motor_inertia = mobility > 0 ? 1 / (mobility + range.droop) : 0;
}

/// Completes an opened row from what `build_rows` found, and what the last step left.
template <class Real>
DROVES_INLINE void complete_joint_row(const Model<Real>& model, const Response<Real>& response,
                                      const WarmStart<Real>& warm, Real allowance, Row<Real>& row) {
  JointTerms<Real>& terms = row.core.joint;
  terms.velocity += response.offset.x;
  terms.drive_impulse -= terms.drive_gain * response.offset.x;
  set_mobility(response.A.xx > response.noise ? response.A.xx : 0, terms, row.range);
  row.core.impulse = {clamp(warm.impulse.x, -terms.effort, terms.effort), warm.impulse.y, warm.impulse.z};
  const Real overlap = row.range.overlap;
  if (overlap == 0 || terms.mobility == 0) return;
  const Real recovery =
      recovery_speed(model, abs(overlap), towards(overlap, warm.impulse.z) * terms.mobility, allowance);
  row.range.lowest += overlap > 0 ? recovery : 0;
  row.range.highest -= overlap < 0 ? recovery : 0;
  if (recovery == 0) row.core.event = RowEvent::overlap;
}

/// Whether a row's drive, which gives `impulse` at `velocity`, keeps the joint at its velocity limit with effort to
/// spare.
template <class Real>
DROVES_INLINE bool is_held_at_velocity_limit(const JointTerms<Real>& terms, const JointRange<Real>& range, Real impulse,
                                             Real velocity) {
  return range.droop == 0 && abs(impulse) < Real(0.999) * terms.effort &&
         abs(velocity) > Real(0.99) * terms.velocity_limit;
}

/// The impulses of drive, friction and limits after one relaxation, given the change of velocity so far. Each is
/// taken out, and put back at the value that meets its own law.
template <class Real>
DROVES_INLINE Vec3<Real> relax_joint(const JointTerms<Real>& terms, JointRange<Real> range, Vec3<Real> impulse,
                                     Real change) {
  change -= terms.mobility * impulse.x;
  Real velocity = terms.velocity + change;
  const Real least = clamp((-terms.velocity_limit - velocity) * range.motor_inertia, -terms.effort, terms.effort);
  const Real most = clamp((terms.velocity_limit - velocity) * range.motor_inertia, -terms.effort, terms.effort);
  const Real drive = clamp((terms.drive_impulse - terms.drive_gain * change) * range.softening, least, most);

  velocity += terms.mobility * (drive - impulse.y);
  const Real friction = clamp(-velocity * terms.inertia, -terms.friction, terms.friction);

  velocity += terms.mobility * (friction - impulse.z);
  const Real limit = unfused_product(clamp(velocity, range.lowest, range.highest) - velocity, terms.inertia);
  return {drive, friction, limit};
}

}  // namespace droves::kernels
