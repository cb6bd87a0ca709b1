#pragma once

#include "kernels/episode/derive.hpp"
#include "kernels/episode/state.hpp"

namespace droves::kernels {

/// A normal draw is repeated until it is in range. In double for both precisions, so that they get the same samples.
DROVES_INLINE double sample(const Draw& draw, RandomKey key) {
  constexpr std::uint32_t attempts = 64;
  if (!draw.at_reset) key.episode = 0;
  double value = 0;
  for (std::uint32_t attempt = 0; attempt < attempts; ++attempt) {
    const RandomBits bits = random_bits(key, Purpose::draw, draw.stream, attempt);
    value = draw.offset + draw.gain * (draw.is_normal ? normal(bits) : uniform(bits.first));
    if (value >= draw.lowest && value <= draw.highest) break;
  }
  return clamp(value, draw.lowest, draw.highest);
}

/// Puts the starting state in the scratch, and restores the commands. Does not sync.
template <class Team, class Real>
DROVES_INLINE void start_state(Team team, const Derivation<Real>& derive, const World<Real>& world) {
  const int joints = derive.model.joints;
  for_each(team, joints, [&](int j) {
    const JointParameters<Real>& joint = derive.parameters.joints[j];
    world.joint(j) = {derive.start_position(j), 0};
    world.slice(world.batch().target, joints)[j] = joint.rest(derive.samples);
    world.slice(world.batch().force, joints)[j] = 0;
  });
  for_each(team, derive.model.trees.size, [&](int t) {
    const TreeParameters<Real>& tree = derive.parameters.trees[t];
    world.root(t) = {derive.placement(t),
                     {vector_of(tree.velocity, derive.samples), vector_of(tree.angular_velocity, derive.samples)}};
  });
}

/// Starts a new episode in some worlds.
template <class Real>
struct ResetJob {
  Parameters<Real> parameters;
  const std::uint8_t* mask;  ///< (worlds), or null for all
  bool first_episode;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const bool chosen = world.present() && (mask == nullptr || mask[world.index()] != 0);
    const std::uint32_t episode = chosen && !first_episode ? world.counters().episode + 1 : 0;
    Real* samples = world.slice(world.batch().samples, parameters.draws.size);
    for_each(team, chosen ? parameters.draws.size : 0,
             [&](int d) { samples[d] = static_cast<Real>(sample(parameters.draws[d], world.random_key(episode))); });
    team.sync();
    if (!chosen) return;

    const Derivation<Real> derive{model, parameters, samples};
    derive.for_each_table(model.values, [&](const auto& table, int size, auto entry) {
      for_each(team, table.varies() ? size : 0, [&](int i) { table.of(world.index())[i] = entry(i); });
    });
    start_state(team, derive, world);
    store_state(team, model, world);  // each lane stores what it wrote
    if (team.lane() == 0) {
      world.counters() = {episode, 0, 0, 0};
      world.batch().status[world.index()] = 0;
    }
  }
};

}  // namespace droves::kernels
