#pragma once

#include "kernels/core/bundle.hpp"
#include "kernels/dynamics/cholesky.hpp"
#include "kernels/dynamics/kinematics.hpp"

// The two long passes over the trees, for a team of one lane. Where a GPU gives each chain a lane, this gives each a
// part of a Quad, so a quadruped's legs go side by side.
namespace droves::kernels {

template <class Team, class Real>
inline constexpr bool can_walk_four_chains = Team::lanes == 1 && has_quads<Real>;

#ifndef __CUDACC__
/// The bodies that are visited in one tick.
DROVES_INLINE BundleOfFour bundle_of(const Visit* visits) {
  BundleOfFour bodies{};
  DROVES_UNROLL
  for (int k = 0; k < 4; ++k) {
    bodies.mine[k] = visits[k].body != none;
    bodies.index[k] = larger<int>(visits[k].body, 0);
  }
  return bodies;
}

/// A bundle of the parts of a tick, of which those count for which `counts(visit)` holds.
template <class Counts>
DROVES_INLINE BundleOfFour parts_where(const Visit* visits, Counts counts) {
  return {{0, 1, 2, 3}, {counts(visits[0]), counts(visits[1]), counts(visits[2]), counts(visits[3])}};
}

DROVES_INLINE bool starts_chain(Visit visit) { return visit.chain != none; }

/// As `forward_kinematics` in a step.
DROVES_INLINE void move_four_chains(const Model<float>& model, const World<float>& world) {
  move_roots(SerialTeam{}, model, world, /*stepping=*/true);
  BodyMotion<Quad> motion{};
  for (int tick = 0; tick < model.four_chains.ticks; ++tick) {
    const Visit* const visits = &model.four_chains.at(tick, 0);
    const BundleOfFour bodies = bundle_of(visits);
    if (parts_where(visits, starts_chain).has_any()) {
      motion = bodies.read([&](int b) -> auto& { return world.body(model.bodies[b].parent).motion; });
    }
    const JointState<Quad> state{
        bodies.number([&](int j) { return posed(model, world, j, /*stepping=*/true).position; }),
        bodies.number([&](int j) { return world.joint(j).velocity; })};
    const Spatial<Quad> S = cross_joint(bodies.read([&](int j) -> auto& { return model.frames[j]; }), state, motion);
    bodies.hand_out(JointFactor<Quad>{S, {}},
                    [&](int j, bool /*mine*/, const JointFactor<float>& own) { world.factor(j) = own; });
    bodies.hand_out(motion, [&](int b, bool /*mine*/, const BodyMotion<float>& own) { world.body(b).motion = own; });
  }
}

DROVES_INLINE void gather_branches(const World<float>& world, const Visit* visits, Remainder<Quad>& subtree) {
  static constexpr Remainder<float> nothing{};
  for (int i = 0;; ++i) {
    const BundleOfFour parts = parts_where(visits, [&](Visit visit) { return i < visit.branches; });
    if (!parts.has_any()) return;
    add_branch(parts.read([&](int k) -> auto& {
      return parts.mine[k] ? world.remainder(visits[k].first_branch + i) : nothing;
    }),
               subtree);
  }
}

/// Leaves the remainders of the chains that are done, and clears their parts and the idle ones for the next.
DROVES_INLINE void end_chains(const World<float>& world, const Visit* visits, Remainder<Quad>& subtree) {
  if (const BundleOfFour ended = parts_where(visits, starts_chain); ended.has_any()) {
    ended.hand_out(subtree,
                   [&](int k, bool /*mine*/, const Remainder<float>& own) { world.remainder(visits[k].chain) = own; });
  }
  const BundleOfFour free = parts_where(visits, [](Visit visit) { return visit.body == none || starts_chain(visit); });
  if (!free.has_any()) return;
  const Quad::Mask is_free = free.number([&](int k) { return float(free.mine[k]); }) != 0;
  DROVES_UNROLL
  for (Quad& number : subtree.inertia.packed) number = choose(is_free, 0, number);
  assign_where(is_free, subtree.bias.linear, {});
  assign_where(is_free, subtree.bias.angular, {});
}

/// As `factorize` in a step.
DROVES_INLINE void factorize_four_chains(const Model<float>& model, const World<float>& world) {
  Remainder<Quad> subtree{};
  for (int tick = model.four_chains.ticks - 1; tick >= 0; --tick) {
    const Visit* const visits = &model.four_chains.at(tick, 0);
    const BundleOfFour bodies = bundle_of(visits);
    add_load(bodies.read([&](int b) -> auto& { return world.body(b).load; }), Quad(model.h), subtree);
    gather_branches(world, visits, subtree);
    const Eliminated<Quad> rows = eliminate(bodies.read([&](int j) -> auto& { return world.factor(j); }).S,
                                            bodies.number([&](int j) { return world.pivot(j); }),
                                            bodies.number([&](int j) { return world.w()[j]; }), subtree);
    bodies.hand_out(rows.factor, [&](int j, bool /*mine*/, const JointFactor<float>& own) { world.factor(j) = own; });
    bodies.hand_out(rows.inverse_pivot, [&](int j, bool /*mine*/, float own) { world.pivot(j) = own; });
    bodies.hand_out(rows.w, [&](int j, bool /*mine*/, float own) { world.w()[j] = own; });
    end_chains(world, visits, subtree);
  }
  gather_at_roots(SerialTeam{}, model, world, model.h, [&](int tree, int first_dof, const Remainder<float>& whole) {
    eliminate_root(world, tree, first_dof, whole);
  });
}
#endif

/// `forward_kinematics`, as a step needs it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void move_bodies(Team team, const Model<Real>& model, const World<Real>& world) {
  if constexpr (can_walk_four_chains<Team, Real>) {
    if (model.four_chains.ticks > 0) return move_four_chains(model, world);
  }
  forward_kinematics(team, model, world, /*stepping=*/true);
}

/// `factorize`, as a step needs it. Returns synced.
template <class Team, class Real>
DROVES_INLINE void factorize_for_step(Team team, const Model<Real>& model, const World<Real>& world) {
  if constexpr (can_walk_four_chains<Team, Real>) {
    if (model.four_chains.ticks > 0) return factorize_four_chains(model, world);
  }
  factorize(team, model, world, model.h);
}

}  // namespace droves::kernels
