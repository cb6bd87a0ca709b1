#pragma once

#include "kernels/solver/joints.hpp"

namespace droves::kernels {

/// What a drive gave in the last step [N m]. It is implicit, so its law holds for the state in the scratch, which is
/// that at the end of the step. Near its bounds, its row has the impulse.
template <class Real, class Source>
DROVES_INLINE Real drive_torque(const Model<Real>& model, const Source& world, int joint) {
  const JointSettings<Real> settings = fetch(world.value(model.values.settings, joint));
  const JointState<Real> state = world.joint(joint);
  const Drive<Real> drive = drive_in(model, world, joint, settings);
  const Real impulse =
      clamp(drive.impulse + model.h * model.h * settings.kp * state.velocity, -drive.effort, drive.effort);
  const Real held = recall(world, world.counters().warm_starts, RowId::of_joint(joint)).impulse.x;
  const bool outrun = (impulse > 0 ? state.velocity : -state.velocity) >= settings.velocity_limit;
  return (held != 0 || outrun ? held : impulse) * model.inverse_h;
}

}  // namespace droves::kernels
