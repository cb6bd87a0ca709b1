#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// The config's control, for one step: at the start of each period, target = rest + scale U(-1, 1).
/// A joint's target is written by the lane that reads it, so no sync is owed.
template <class Team, class Real>
DROVES_INLINE void apply_control(Team team, const Model<Real>& model, const World<Real>& world, Counters& counters) {
  if (counters.action_age == 0) {
    const Real scale = world.value(model.values.environment).control_scale;
    for_each(team, model.joints, [&](int j) {
      const RandomBits bits = random_bits(world.random_key(counters.episode), Purpose::control, counters.action, j);
      world.slice(world.batch().target, model.joints)[j] =
          world.value(model.values.settings, j).rest + scale * coarse_symmetric<Real>(bits.first);
    });
    ++counters.action;
  }
  if (++counters.action_age == model.control_period) counters.action_age = 0;
}

}  // namespace droves::kernels
