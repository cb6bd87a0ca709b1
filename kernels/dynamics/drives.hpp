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

/// What a drive is told.
template <class Real>
struct Command {
  Real target;  ///< [rad]
  Real force;   ///< with what the velocity target adds [N m]
};

template <class Real>
DROVES_INLINE Command<Real> command_of(Real kd, Real target, Real velocity_target, Real force) {
  return {target, force + kd * velocity_target};
}

template <class Real, class Source>
DROVES_INLINE Command<Real> command_in(const Model<Real>& model, const Source& world, const Commands<Real>& commands,
                                       int joint, Real kd) {
  const auto of_joint = [&](int part, const Real* array) {
    return model.in_range(joint, part, world.slice(array, model.joints)[joint]);
  };
  return command_of(kd, of_joint(0, commands.target), of_joint(1, commands.velocity_target),
                    of_joint(2, commands.force));
}

template <class Real>
DROVES_INLINE Real spring_force(const JointSettings<Real>& settings, Real position) {
  return settings.stiffness * (settings.spring_rest - position);
}

/// A passive spring acts from the start of the step, and adds h^2 stiffness / 4 to the diagonal. That is the
/// trapezoidal rule: it is stable for any stiffness and, unlike a drive, takes out no energy.
template <class Real>
DROVES_INLINE Real added_inertia(const ConstantsFor<Real>& model, const JointSettings<Real>& settings) {
  const Real inertia = settings.armature + model.h * settings.damping;
  if (!model.springs) [[likely]]
    return inertia;
  return inertia + model.h * model.h / 4 * settings.stiffness;
}

template <class Real>
DROVES_INLINE Real gain_of(const ConstantsFor<Real>& model, const JointSettings<Real>& settings) {
  return model.h * (settings.kd + model.h * settings.kp);
}

template <class Real>
DROVES_INLINE Drive<Real> drive_of(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                   const JointState<Real>& state, const Command<Real>& command) {
  const Real gain = gain_of(model, settings);
  const Real effort = model.h * settings.effort;
  const Real impulse =
      model.h * (settings.kp * (command.target - state.position) + command.force) - gain * state.velocity;
  return {choose(gain == 0, clamp(impulse, -effort, effort), impulse), gain, effort, settings.droop * model.inverse_h};
}

/// Whether a drive that gives `impulse` at `velocity` is beyond `share` of its bounds. The velocity limit holds both
/// ways, and a DC motor reaches it sooner the harder it pushes. A joint with no gains and no force has no drive.
template <class Real>
DROVES_INLINE MaskOf<Real> strains(const Drive<Real>& drive, Real impulse, Real velocity, Real velocity_limit,
                                   Real share) {
  const MaskOf<Real> too_strong = abs(impulse) > share * drive.effort;
  const MaskOf<Real> too_fast = abs(velocity + impulse * drive.droop) > share * velocity_limit;
  return any_holds(all_hold(drive.gain != 0, too_strong),
                   all_hold(any_holds(drive.gain != 0, drive.impulse != 0), too_fast));
}

}  // namespace droves::kernels
