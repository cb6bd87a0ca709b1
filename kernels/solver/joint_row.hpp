#pragma once

#include "kernels/dynamics/drives.hpp"
#include "kernels/solver/gap.hpp"

// A joint's row: its dry friction, its limits, and its drive while that is near a bound. Bounds that look out of reach
// get no row. They are checked after the solve, and if one was passed after all, the step is solved again with it.
namespace droves::kernels {

/// A drive is watched from this share of its bounds on.
template <class Real>
inline constexpr Real watched_share = Real(0.8);

/// A drive so stiff that half a radian a second saturates it often asks for far more than it ends up giving, and the
/// sweeps are slow on such rows. It gets one only if it was saturated in the last step, or turns out to be in this.
/// `last_impulse(where)` looks up what its row gave in that step.
template <class Real, class LastImpulse>
DROVES_INLINE MaskOf<Real> drive_is_likely_bound(const JointSettings<Real>& settings, Real velocity,
                                                 const Drive<Real>& drive, LastImpulse last_impulse) {
  const MaskOf<Real> near = strains(drive, drive.impulse, velocity, settings.velocity_limit, watched_share<Real>);
  const MaskOf<Real> in_doubt = all_hold(near, drive.gain > 2 * drive.effort);
  if (!anywhere(in_doubt)) [[likely]]
    return near;
  return near && (!in_doubt || strains(drive, last_impulse(in_doubt), velocity, settings.velocity_limit, Real(0.999)));
}

template <class Real>
DROVES_INLINE MaskOf<Real> limit_is_near(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                         const JointState<Real>& state) {
  // The margin for contacts, at the end of a lever of 10 cm.
  const Real margin = 10 * model.contact_margin;
  const Real ahead = state.position + 2 * model.h * state.velocity;
  const Real room = smaller(smaller(state.position, ahead) - settings.lower,  //
                            settings.upper - larger(state.position, ahead));
  return room < margin;
}

template <class Real>
DROVES_INLINE MaskOf<Real> needs_row(const JointSettings<Real>& settings, const JointWatch<Real>& watch) {
  return any_holds(watch.drive, watch.limits, settings.friction > 0);
}

/// What a joint adds to the diagonal of M, and its right-hand side.
template <class Real>
struct JointLoad {
  Real diagonal;
  Real impulse;
};

/// A drive that is `in_row` has no part in it.
template <class Real>
DROVES_INLINE JointLoad<Real> joint_load(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                         const JointState<Real>& state, const Drive<Real>& drive, MaskOf<Real> in_row) {
  JointLoad<Real> load{added_inertia(model, settings) + choose(in_row, Real(0), drive.gain),
                       choose(in_row, Real(0), drive.impulse) - model.h * settings.damping * state.velocity};
  if (model.springs) [[unlikely]]
    load.impulse += model.h * spring_force(settings, state.position);
  return load;
}

/// The terms of a row whose response is not known yet.
template <class Real>
DROVES_INLINE JointTerms<Real> joint_terms(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                           Real velocity, const Drive<Real>& drive, MaskOf<Real> with_drive) {
  return {.velocity = velocity,
          .mobility = 0,
          .inertia = 0,
          .drive_impulse = drive.impulse,
          .drive_gain = drive.gain,
          .effort = choose(with_drive, drive.effort, Real(0)),
          .velocity_limit = settings.velocity_limit,
          .friction = model.h * settings.friction};
}

template <class Real>
DROVES_INLINE JointRange<Real> joint_range(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                           Real position, const Drive<Real>& drive) {
  const Real above_lower = position - settings.lower;
  const Real below_upper = settings.upper - position;
  return {.lowest = least_parting_speed(model, above_lower),
          .highest = -least_parting_speed(model, below_upper),
          .droop = drive.droop,
          .motor_inertia = 0,
          .softening = 1,
          .overlap = excess_overlap(above_lower) - excess_overlap(below_upper)};
}

/// Starts to watch the bounds that a joint passes if its velocity gains `change`. Returns whether there are any.
template <class Real>
DROVES_INLINE MaskOf<Real> watch_if_passed(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                           const JointState<Real>& state, const Drive<Real>& drive, Real change,
                                           JointWatch<Real>& watch) {
  const Real velocity = state.velocity + change;
  const Real position = state.position + model.h * velocity;
  const MaskOf<Real> drive_passed = all_hold(
      !watch.drive, strains(drive, drive.impulse - drive.gain * change, velocity, settings.velocity_limit, Real(1)));
  const MaskOf<Real> outside = any_holds(position<settings.lower, position> settings.upper);
  const MaskOf<Real> passed = any_holds(drive_passed, all_hold(!watch.drive, !watch.limits, outside));
  watch = {watch.drive || drive_passed, watch.limits || passed};
  return passed;
}

/// Readies a row's terms for a joint that yields by `mobility`.
template <class Real>
DROVES_INLINE void set_mobility(Real mobility, JointTerms<Real>& terms, JointRange<Real>& range) {
  // The drive feels its own impulse: p = impulse - gain (others' dv + mobility p).
  range.softening = 1 / (1 + terms.drive_gain * mobility);
  terms.mobility = mobility;
  terms.inertia = choose(mobility > 0, 1 / mobility, Real(0));
  range.motor_inertia = choose(mobility > 0, 1 / (mobility + range.droop), Real(0));
}

/// The impulses that the sweeps start from, given the last step's.
template <class Real>
DROVES_INLINE Vec3<Real> first_impulse(const JointTerms<Real>& terms, Vec3<Real> last) {
  return {clamp(last.x, -terms.effort, terms.effort), last.y, last.z};
}

/// Lets a joint return into its range through its velocity, if it may (see `recovery_speed`). `last_push` is the change
/// of velocity that its limit made in the last step. What is left to be pushed out stays in `range`.
template <class Real>
DROVES_INLINE void recover(const ConstantsFor<Real>& model, const JointTerms<Real>& terms, Real last_push,
                           Real allowance, JointRange<Real>& range) {
  const Real overlap = choose(terms.mobility == 0, Real(0), range.overlap);
  const Real recovery = recovery_speed(model, abs(overlap), towards(overlap, last_push), allowance);
  range.lowest += choose(overlap > 0, recovery, Real(0));
  range.highest -= choose(overlap < 0, recovery, Real(0));
  range.overlap = choose(recovery == 0, overlap, Real(0));
}

/// Whether a row's drive, which gives `impulse` at `velocity`, keeps the joint at its velocity limit with effort to
/// spare.
template <class Real>
DROVES_INLINE MaskOf<Real> is_held_at_velocity_limit(const JointTerms<Real>& terms, const JointRange<Real>& range,
                                                     Real impulse, Real velocity) {
  return range.droop == 0 && abs(impulse) < Real(0.999) * terms.effort &&
         abs(velocity) > Real(0.99) * terms.velocity_limit;
}

/// The impulses of drive, friction and limits after one relaxation, given the change of velocity so far. Each is
/// taken out, and put back at the value that meets its own law.
template <class Real>
DROVES_INLINE Vec3<Real> relax_joint(const JointTerms<Real>& terms, const JointRange<Real>& range, Vec3<Real> impulse,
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
