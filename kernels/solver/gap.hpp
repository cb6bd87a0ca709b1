#pragma once

#include "kernels/core/model.hpp"

namespace droves::kernels {

/// Overlap up to this is left alone, so that a resting contact does not push and let go by turns [m or rad].
template <class Real>
inline constexpr Real allowed_overlap = Real(1e-4);
/// The share of a position error that one step removes through the velocities. Stronger correction ejects bodies.
template <class Real>
inline constexpr Real correction_share = Real(0.2);

/// The last of a gap closes over several steps. Rounding in the gap of a resting contact would otherwise come back, in
/// full and divided by the step, as jitter in its velocity [m or rad].
template <class Real>
inline constexpr Real soft_landing = Real(5e-5);

/// The least speed at which a gap must grow: it may close but not pass zero, and an overlap may not deepen.
template <class Real>
DROVES_INLINE Real least_parting_speed(const ConstantsFor<Real>& model, Real gap) {
  return choose(gap > 0, -larger(gap - soft_landing<Real>, correction_share<Real> * gap) * model.inverse_h, Real(0));
}

/// How much of an overlap is to be removed.
template <class Real>
DROVES_INLINE Real excess_overlap(Real gap) {
  return larger(-gap - allowed_overlap<Real>, Real(0));
}

/// An excess up to this is what a loaded contact gathers from the curve of its path and the solver's residual.
template <class Real>
inline constexpr Real shallow_overlap = Real(2.5e-3);

/// The speed at which a row leaves an overlap through its velocity, or 0 if it must not, since the speed would stay.
/// It may up to its `allowance`, which is small beside its own motion. It may also leave a shallow one as fast as its
/// load stops it again within a step; `last_push` is the change of velocity that its last impulse made.
template <class Real>
DROVES_INLINE Real recovery_speed(const ConstantsFor<Real>& model, Real overlap, Real last_push, Real allowance) {
  const Real speed = correction_share<Real> * overlap * model.inverse_h;
  const Real under_load = choose(overlap > shallow_overlap<Real>, Real(0), clamp(last_push / 2, Real(0), speed));
  return choose(speed <= allowance, speed, under_load);
}

/// The pace at which a contact's landing ends [m a step].
template <class Real>
inline constexpr Real touchdown = Real(2e-6);

/// A contact's `least_parting_speed`: it may pass zero by no more than was left. It so comes to rest within the allowed
/// overlap, where rounding in its gap has no effect; at zero it would push and let go for ever.
template <class Real>
DROVES_INLINE Real least_contact_speed(const ConstantsFor<Real>& model, Real gap) {
  const Real speed = least_parting_speed(model, gap);
  return choose(gap > 0, smaller(speed, -smaller(2 * gap, touchdown<Real>) * model.inverse_h), speed);
}

}  // namespace droves::kernels
