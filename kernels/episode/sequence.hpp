#pragma once

#include "kernels/episode/state.hpp"

namespace droves::kernels {

/// Actions that a launch takes one after the other, and room for the states that they lead to.
template <class Real>
struct Sequence {
  const Real* actions = nullptr;  ///< (worlds, count, joints); null if the launch has no sequence
  int count = 0;
  int steps_per_action = 1;
  Real* command = nullptr;  ///< (worlds, joints): the one of the given commands that they set
  Real bound = 0;           ///< beyond which an action is absurd
  Real* q = nullptr;        ///< (worlds, count, nq), or null
  Real* v = nullptr;        ///< (worlds, count, nv), or null

  /// Sets the command if an action starts with this step, and returns the status bit that it earns. A joint's command
  /// is written by the lane that reads it, so no sync is owed.
  template <class Team>
  [[nodiscard]] DROVES_INLINE std::uint32_t before_step(Team team, const Model<Real>& model, const World<Real>& world,
                                                        int step) const {
    if (actions == nullptr || step % steps_per_action != 0) return 0;
    bool sane = true;
    for_each(team, world.present() ? model.joints : 0, [&](int j) {
      const Real action = at(actions, world, step, model.joints)[j];
      sane &= within(action, bound);
      world.slice(command, model.joints)[j] = action;
    });
    return team.any(!sane) ? status::bad_command : 0;
  }

  /// Each lane reads what it will itself integrate, so no sync is owed.
  template <class Team>
  DROVES_INLINE void after_step(Team team, const Model<Real>& model, const World<Real>& world, int step) const {
    if (actions == nullptr || (step + 1) % steps_per_action != 0 || !world.present()) return;
    write_state(team, model, world, StatePlace<Real>{at(q, world, step, model.nq), at(v, world, step, model.nv)});
  }

 private:
  template <class T>
  [[nodiscard]] DROVES_INLINE T* at(T* array, const World<Real>& world, int step, int width) const {
    return array == nullptr ? nullptr : array + (std::int64_t{world.index()} * count + step / steps_per_action) * width;
  }
};

}  // namespace droves::kernels
