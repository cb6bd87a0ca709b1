#pragma once

#include "kernels/dynamics/drives.hpp"
#include "kernels/query/common.hpp"

namespace droves::kernels {

/// What the joints' springs and dampers give in the current state, or else their drives with the newest commands.
template <class Real>
struct JointForcesJob {
  Real* forces;  ///< (worlds, nv)
  bool of_drives;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    load_state(team, model, world);
    Real* own = cleared(team, world, forces, model.nv);
    for_each(team, world.present() ? model.joints : 0, [&](int j) {
      const JointSettings<Real> settings = fetch(world.value(model.values.settings, j));
      const JointState<Real> state = world.joint(j);
      const Command<Real> command = command_in(model, world, world.batch().given, j, settings.kd);
      const Real drive = settings.kp * (command.target - state.position) - settings.kd * state.velocity + command.force;
      own[model.frames[j].v_index] = of_drives
                                         ? clamp(drive, -settings.effort, settings.effort)
                                         : spring_force(settings, state.position) - settings.damping * state.velocity;
    });
  }
};

}  // namespace droves::kernels
