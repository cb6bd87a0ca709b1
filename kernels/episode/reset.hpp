#pragma once

#include "kernels/collision/meshes.hpp"
#include "kernels/collision/pairs.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/episode/sampling.hpp"
#include "kernels/episode/state.hpp"
#include "kernels/episode/writes.hpp"
#include "kernels/sensors/sensors.hpp"

namespace droves::kernels {

/// Derives the world's tables, and puts its starting state in the scratch. Does not sync.
template <class Team, class Real>
DROVES_INLINE void start_state(Team team, const Derivation<Real>& derive, const World<Real>& world) {
  derive.write_tables(team, world);
  for_each(team, derive.model.joints, [&](int j) {
    world.joint(j) = derive.start_of_joint(j);
    world.joint_roundoff(j) = {};
  });
  for_each(team, derive.model.trees.size, [&](int t) {
    const TreeParameters<Real>& tree = derive.parameters.trees[t];
    world.root(t) = {derive.placement(t),
                     {vector_of(tree.velocity, derive.samples), vector_of(tree.angular_velocity, derive.samples)}};
    world.root_roundoff(t) = {};
  });
}

/// Gives a joint no command but this target, as if it had always had it.
template <class Real>
DROVES_INLINE void hold_joint(const Model<Real>& model, const World<Real>& world, int j, Real target) {
  const Batch<Real>& batch = world.batch();
  const int history_length = model.longest_delay > 0 ? 3 * (model.longest_delay + 1) : 0;
  const auto restore = [&](const Commands<Real>& commands) {
    world.slice(commands.target, model.joints)[j] = target;
    world.slice(commands.velocity_target, model.joints)[j] = 0;
    world.slice(commands.force, model.joints)[j] = 0;
  };
  restore(batch.given);
  if (history_length > 0) restore(batch.applied);
  for (int i = 0; i < history_length; ++i) {
    world.slice(batch.command_history, history_length * model.joints)[i * model.joints + j] = i % 3 == 0 ? target : 0;
  }
}

/// Does not sync.
template <class Team, class Real>
DROVES_INLINE void restore_commands(Team team, const Derivation<Real>& derive, const World<Real>& world) {
  const Model<Real>& model = derive.model;
  const Batch<Real>& batch = world.batch();
  for_each(team, model.joints,
           [&](int j) { hold_joint(model, world, j, derive.parameters.joints[j].rest(derive.samples)); });
  const int pushes = batch.external_force == nullptr ? 0 : 6 * model.listed_links.size;
  for_each(team, pushes, [&](int i) { world.slice(batch.external_force, pushes)[i] = 0; });
}

/// Marks the trees whose start must be drawn again: of two that overlap, the later one that can be.
/// Returns whether there are any, synced.
template <class Team, class Real>
DROVES_INLINE bool mark_overlaps(Team team, const Model<Real>& model, const Parameters<Real>& parameters,
                                 const World<Real>& world, bool running) {
  constexpr Real tolerated = Real(1e-3);  // [m]
  for_each(team, model.trees.size, [&](int t) { world.redrawn(t) = false; });
  if (team.lane() == 0) world.surged() = false;
  forward_kinematics(team, model, world);
  bool found = false;
  const auto to_redraw = [&](ShapePair pair) {
    const int later = larger(model.shapes[pair.a].tree, model.shapes[pair.b].tree);
    return parameters.trees[later].redraws ? later : smaller(model.shapes[pair.a].tree, model.shapes[pair.b].tree);
  };
  const auto mark = [&](int tree, bool overlaps) {
    found = found || overlaps;
    if (!team.any_in_step(overlaps)) return;
    for (int lane = 0; lane < Team::lanes; ++lane) {
      if (overlaps && lane == team.lane()) world.redrawn(tree) = true;
      team.sync();
    }
  };
  for_each_near_pair(team, model, world, running, [&](ShapePair pair, bool mine) {
    const PlacedPair<Real> placed(model, world, pair);
    const int tree = to_redraw(pair);
    mark(tree,
         mine && parameters.trees[tree].redraws && overlap(model.hulls, placed.first(), placed.second(), tolerated));
  });
  for_each_mesh_pair(team, model, world, running, [&](ShapePair pair, const TerrainContacts<Real>& contacts) {
    bool overlaps = false;
    for (int k = 0; k < contacts.count; ++k) overlaps |= contacts.points[k].gap < -tolerated;
    mark(to_redraw(pair), overlaps && parameters.trees[to_redraw(pair)].redraws);
  });
  return team.any(found);
}

/// Starts a new episode in some worlds.
template <class Real>
struct ResetJob {
  /// After so many rounds of drawing, what still overlaps is left for the contacts to push apart.
  static constexpr std::uint32_t most_rounds = 100;

  Parameters<Real> parameters;
  const std::uint8_t* mask;  ///< (worlds), or null for all
  bool first_episode;
  std::uint64_t seed;  ///< for a first episode; later ones keep the world's
  Sensors<Real> sensors;
  Steering steering{};
  std::uint32_t* redraws = nullptr;  ///< (worlds): gets how often the start was drawn again

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const bool chosen = world.present() && (mask == nullptr || mask[world.index()] != 0);
    if (!team.any_in_step(chosen)) return;
    restart(team, model, world, chosen);
    if (sensors.any()) sense_after_reset(team, model, world, sensors, chosen);
  }

  /// All but the sensors' part. Overwrites the scratch. Returns synced.
  template <class Team>
  DROVES_INLINE void restart(Team team, const Model<Real>& model, const World<Real>& world, bool chosen) const {
    const double* given = steering.keys == nullptr ? nullptr : world.slice(steering.numbers, steering.width);
    RandomKey key{seed, steering.keys == nullptr ? world.number() : steering.keys[world.index()], 0};
    if (chosen && !first_episode) key = {world.random_key().seed, key.world, world.random_key().episode + 1};
    const Derivation<Real> derive = derivation_for(model, parameters, world);

    bool drawing = chosen;
    for (std::uint32_t round = 0; team.any_in_step(drawing); ++round) {
      for_each(team, drawing ? parameters.draws.size : 0, [&](int d) {
        const Draw& draw = parameters.draws[d];
        if (round > 0 && (draw.places == none || !world.redrawn(draw.places))) return;
        set_sample(parameters, world, d,
                   static_cast<Real>(sample(parameters.design, parameters.draws, d, key, round, given)));
      });
      team.sync();
      if (drawing) start_state(team, derive, world);
      if (drawing && team.lane() == 0 && redraws != nullptr) redraws[world.index()] = round;
      team.sync();
      drawing = parameters.redraws && round + 1 < most_rounds && mark_overlaps(team, model, parameters, world, drawing);
    }

    if (chosen) {
      restore_commands(team, derive, world);
      store_state(team, model, world);
      forget_flights(team, model, world);
    }
    if (chosen && team.lane() == 0) {
      world.random_key() = key;
      world.counters() = {};
      world.batch().status[world.index()] = 0;
      world.batch().residual[world.index()] = 0;
      world.batch().euler_error[world.index()] = 0;
      world.batch().unsettled_steps[world.index()] = 0;
    }
    team.sync();
  }
};

}  // namespace droves::kernels
