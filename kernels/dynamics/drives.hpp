#pragma once

#include "kernels/core/world.hpp"

// A drive is implicit: it acts on the position and the velocity at the end of the step, so its impulse is
//
//   h (kp (target - q - h v') - kd v' + force) = impulse - gain dv,   with v' = v + dv and gain = h (kd + h kp).
//
// Away from its bounds the gain joins the diagonal of M, which is exact and stable for any gains. Near a bound the
// drive moves to the joint's row instead, where the solver clamps that same impulse.
namespace droves::kernels {

template <class Real>
struct Drive {
  Real impulse;  ///< if the velocity does not change [N m s]
  Real gain;     ///< [kg m^2]
  Real effort;   ///< the largest impulse [N m s]
};

template <class Real>
DROVES_INLINE Drive<Real> drive_of(const Model<Real>& model, const World<Real>& world, int joint,
                                   const JointSettings<Real>& settings, JointState<Real> state) {
  const Real target = world.slice(world.batch().target, model.joints)[joint];
  const Real force = world.slice(world.batch().force, model.joints)[joint];
  const Real gain = model.h * (settings.kd + model.h * settings.kp);
  const Real effort = model.h * settings.effort;
  const Real impulse = model.h * (settings.kp * (target - state.position) + force) - gain * state.velocity;
  return {gain == 0 ? clamp(impulse, -effort, effort) : impulse, gain, effort};
}

/// Whether a drive that gives `impulse` at `velocity` is beyond `share` of its bounds. The velocity limit only stops
/// a drive from pushing further; it does not brake.
template <class Real>
DROVES_INLINE bool strains(const Drive<Real>& drive, Real impulse, Real velocity, Real velocity_limit, Real share) {
  const bool too_strong = drive.gain != 0 && abs(impulse) > share * drive.effort;
  const bool too_fast = abs(velocity) > share * velocity_limit && impulse * velocity > 0;
  return too_strong || too_fast;
}

}  // namespace droves::kernels
