#pragma once

#include "kernels/core/world.hpp"

// A drive is implicit: it acts on the position and the velocity at the end of the step, so its impulse is
//
//   h (kp (target - q - h v') + kd (velocity target - v') + force) = impulse - gain dv,   with v' = v + dv and gain = h
//   (kd + h kp).
//
// Away from its bounds the gain joins the diagonal of M, which is exact and stable for any gains. Near a bound the
// drive moves to the joint's row instead, where the solver clamps that same impulse.
namespace droves::kernels {

template <class Real>
struct Drive {
  Real impulse;  ///< if the velocity does not change [N m s]
  Real gain;     ///< [kg m^2]
  Real effort;   ///< the largest impulse [N m s]
  Real droop;    ///< the speed that its motor loses for each unit of impulse [1/(kg m^2)]
};

template <class Real>
DROVES_INLINE Real gain_of(const Model<Real>& model, const JointSettings<Real>& settings) {
  return model.h * (settings.kd + model.h * settings.kp);
}

template <class Real>
DROVES_INLINE Drive<Real> drive_of(const Model<Real>& model, const World<Real>& world, int joint,
                                   const JointSettings<Real>& settings, JointState<Real> state) {
  const Commands<Real>& commands = world.batch().applied;
  const Real target = world.slice(commands.target, model.joints)[joint];
  const Real force = world.slice(commands.force, model.joints)[joint] +
                     settings.kd * world.slice(commands.velocity_target, model.joints)[joint];
  const Real gain = gain_of(model, settings);
  const Real effort = model.h * settings.effort;
  const Real impulse = model.h * (settings.kp * (target - state.position) + force) - gain * state.velocity;
  return {gain == 0 ? clamp(impulse, -effort, effort) : impulse, gain, effort, settings.droop * model.inverse_h};
}

/// Whether a drive that gives `impulse` at `velocity` is beyond `share` of its bounds. The velocity limit holds both
/// ways, and a DC motor reaches it sooner the harder it pushes. A joint with no gains and no force has no drive.
template <class Real>
DROVES_INLINE bool strains(const Drive<Real>& drive, Real impulse, Real velocity, Real velocity_limit, Real share) {
  const bool too_strong = drive.gain != 0 && abs(impulse) > share * drive.effort;
  const bool too_fast =
      (drive.gain != 0 || drive.impulse != 0) && abs(velocity + impulse * drive.droop) > share * velocity_limit;
  return too_strong || too_fast;
}

}  // namespace droves::kernels
