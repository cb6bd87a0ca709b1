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
  int steps_before = 0;     ///< in earlier launches

  [[nodiscard]] DROVES_INLINE bool starts_action(int step) const {
    return actions != nullptr && (steps_before + step) % steps_per_action == 0;
  }
  /// Whether the state after this step is wanted.
  [[nodiscard]] DROVES_INLINE bool records(int step) const {
    return (q != nullptr || v != nullptr) && starts_action(step + 1);
  }

  /// Sets the command if an action starts with this step, and returns the status bit that it earns. A joint's command
  /// is written by the lane that reads it, so no sync is owed.
  template <class Team>
  [[nodiscard]] DROVES_INLINE std::uint32_t before_step(Team team, const Model<Real>& model,
                                                        const WorldData<Real>& world, int step) const {
    if (!starts_action(step)) return 0;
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
    if (!records(step) || !world.present()) return;
    write_state(team, model, world, StatePlace<Real>{at(q, world, step, model.nq), at(v, world, step, model.nv)});
  }

  /// The same from the batch's state.
  template <class Team>
  DROVES_INLINE void record_from_batch(Team team, const Model<Real>& model, const WorldData<Real>& world,
                                       int step) const {
    const auto copy = [&](Real* to, const Real* from, int width) {
      for_each(team, to != nullptr && world.present() ? width : 0,
               [&](int i) { at(to, world, step, width)[i] = world.slice(from, width)[i]; });
    };
    copy(q, world.batch().q, model.nq);
    copy(v, world.batch().v, model.nv);
  }

 private:
  template <class T>
  [[nodiscard]] DROVES_INLINE T* at(T* array, const WorldData<Real>& world, int step, int width) const {
    return array == nullptr
               ? nullptr
               : array + (std::int64_t{world.index()} * count + (steps_before + step) / steps_per_action) * width;
  }
};

}  // namespace droves::kernels
