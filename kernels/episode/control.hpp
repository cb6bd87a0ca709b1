#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// The config's control, for one step: at the start of each period, target = rest + scale U(-1, 1).
/// A joint's target is written by the lane that reads it, so no sync is owed.
template <class Team, class Real>
DROVES_INLINE void apply_control(Team team, const Model<Real>& model, const WorldData<Real>& world,
                                 Counters& counters) {
  if (counters.action_age == 0) {
    const Real scale = world.value(model.values.environment).control_scale;
    const RandomKey key = world.random_key();
    // A CPU draws so many at once in its vectors.
    constexpr int at_once = Team::lanes == 1 && !on_gpu ? 16 : 1;
    for_each(team, (model.joints + at_once - 1) / at_once, [&](int group) {
      const int first = group * at_once;
      Real drawn[at_once];
      for (int i = 0; i < at_once; ++i)
        drawn[i] = coarse_symmetric<Real>(random_bits(key, Purpose::control, counters.action, first + i).first);
      for (int j = first; j < smaller(first + at_once, model.joints); ++j) {
        world.slice(world.batch().given.target, model.joints)[j] =
            world.value(model.values.settings, j).rest + scale * drawn[j - first];
      }
    });
    ++counters.action;
  }
  if (++counters.action_age == model.control_period) counters.action_age = 0;
}

/// Notes this step's commands, and passes on to each drive those of its own delay ago. No sync is owed, as above.
template <class Team, class Real>
DROVES_INLINE void delay_commands(Team team, const Model<Real>& model, const WorldData<Real>& world,
                                  Counters& counters) {
  const Batch<Real>& batch = world.batch();
  const int depth = model.longest_delay + 1;
  counters.newest_command = counters.newest_command + 1 < depth ? counters.newest_command + 1 : 0;
  Real* history = world.slice(batch.command_history, depth * 3 * model.joints);
  for_each(team, model.joints, [&](int j) {
    const int due = (counters.newest_command + depth - world.value(model.values.settings, j).delay) % depth;
    const auto pass = [&](int part, const Real* given, Real* applied) {
      history[(counters.newest_command * 3 + part) * model.joints + j] = world.slice(given, model.joints)[j];
      world.slice(applied, model.joints)[j] = history[(due * 3 + part) * model.joints + j];
    };
    pass(0, batch.given.target, batch.applied.target);
    pass(1, batch.given.velocity_target, batch.applied.velocity_target);
    pass(2, batch.given.force, batch.applied.force);
  });
}

/// All that happens to the commands at the start of a step. Returns whether the drives may have got new ones.
template <class Team, class Real>
DROVES_INLINE bool give_commands(Team team, const Model<Real>& model, const WorldData<Real>& world, bool with_control,
                                 Counters& counters) {
  const bool controls = with_control && model.random_control;
  const bool acts = controls && counters.action_age == 0;
  if (controls) apply_control(team, model, world, counters);
  if (model.longest_delay > 0) delay_commands(team, model, world, counters);
  return acts || model.longest_delay > 0;
}

}  // namespace droves::kernels
