#pragma once

#include "droves/status.hpp"
#include "kernels/core/world.hpp"

// A world's state on its way between the batch and the scratch, and the checks that keep nonsense out of it.
namespace droves::kernels {

// Beyond these a number is absurd [SI units].
template <class Real>
inline constexpr Real farthest = Real(1e9);
template <class Real>
inline constexpr Real fastest = Real(1e5);
template <class Real>
inline constexpr Real strongest = Real(1e15);

template <class Real>
DROVES_INLINE MaskOf<Real> is_sane(const JointState<Real>& state) {
  return all_hold(within(state.position, farthest<Real>), within(state.velocity, fastest<Real>));
}

template <class Real>
DROVES_INLINE MaskOf<Real> is_sane(const Spatial<Real>& velocity) {
  return all_hold(within(velocity.linear, fastest<Real>), within(velocity.angular, fastest<Real>));
}

template <class Real>
DROVES_INLINE MaskOf<Real> is_sane(const RootState<Real>& root) {
  const Real length = squared_norm(root.X_WB.rotation);
  return all_hold(length > Real(1e-12), length < Real(1e12), within(root.X_WB.position, farthest<Real>),
                  is_sane(root.velocity));
}

/// A joint's three commands.
template <class Real>
DROVES_INLINE MaskOf<Real> are_sane_commands(Real target, Real velocity_target, Real force) {
  return all_hold(within(target, farthest<Real>), within(velocity_target, farthest<Real>),
                  within(force, strongest<Real>));
}

/// For when something other than a step has changed a world. Does not sync.
template <class Team, class Real>
DROVES_INLINE void forget_flights(Team team, const Model<Real>& model, const WorldData<Real>& world) {
  const int trees = world.present() && world.batch().flights != nullptr ? model.trees.size : 0;
  for_each(team, trees, [&](int t) { world.flight(t, trees) = {}; });
}

/// Fills the scratch from `q` and `v`, and returns whether they are sane. Returns synced.
template <class Team, class Real>
DROVES_INLINE bool load_state(Team team, const Model<Real>& model, const World<Real>& world, const Real* q,
                              const Real* v) {
  bool sane = true;
  for_each(team, model.joints, [&](int j) {
    const JointState<Real> state{q[model.bodies[j].q_index], v[model.frames[j].v_index]};
    sane &= is_sane(state);
    world.joint(j) = state;
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = model.trees[t];
    if (!tree.free()) {
      world.root(t) = {world.value(model.values.placements, t), {}};
      return;
    }
    const RootState<Real> root{{Quat<Real>::load(q + tree.q_index + 3), Vec3<Real>::load(q + tree.q_index)},
                               Spatial<Real>::load(v + tree.v_index)};
    sane &= is_sane(root);
    world.root(t) = root;
  });
  team.sync();
  return !team.any(!sane);
}

template <class Team, class Real>
DROVES_INLINE bool load_state(Team team, const Model<Real>& model, const World<Real>& world) {
  return load_state(team, model, world, world.slice(world.batch().q, model.nq), world.slice(world.batch().v, model.nv));
}

/// Loads the roundoff of the state that is in the scratch. It holds for the numbers that the last step left, so one
/// that was written since has none, and the flights are then no longer known. Returns synced.
template <class Team, class Real>
DROVES_INLINE void load_roundoff(Team team, const Model<Real>& model, const World<Real>& world) {
  const Real* left = world.slice(world.batch().last_good, model.nq + model.nv);
  const Real* roundoff = world.slice(world.batch().roundoff, model.nq + model.nv);
  bool written = false;
  const auto of = [&](Real value, int i) {
    const Real kept = roundoff[i];
    written |= value != left[i];
    return value == left[i] ? kept : 0;
  };
  const auto of_three = [&](Vec3<Real> value, int i) {
    return Vec3<Real>{of(value.x, i), of(value.y, i + 1), of(value.z, i + 2)};
  };
  for_each(team, model.joints, [&](int j) {
    const JointState<Real> state = world.joint(j);
    world.joint_roundoff(j) = {of(state.position, model.bodies[j].q_index),
                               of(state.velocity, model.nq + model.frames[j].v_index)};
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = model.trees[t];
    const auto [X_WB, velocity] = world.root(t);
    const int q = tree.q_index;
    const int v = model.nq + tree.v_index;
    world.root_roundoff(t) = !tree.free()
                                 ? RootState<Real>{}
                                 : RootState<Real>{{{of_three(X_WB.rotation.xyz, q + 3), of(X_WB.rotation.w, q + 6)},
                                                    of_three(X_WB.position, q)},
                                                   {of_three(velocity.linear, v), of_three(velocity.angular, v + 3)}};
  });
  if (team.any(written)) forget_flights(team, model, world);
  team.sync();
}

/// Room for a world's state. Either part may be null.
template <class Real>
struct StatePlace {
  Real* q;
  Real* v;

  DROVES_INLINE void write(int q_index, int v_index, JointState<Real> joint) const {
    if (q != nullptr) q[q_index] = joint.position;
    if (v != nullptr) v[v_index] = joint.velocity;
  }
  DROVES_INLINE void write(int q_index, int v_index, const RootState<Real>& root) const {
    if (q != nullptr) {
      root.X_WB.position.store(q + q_index);
      root.X_WB.rotation.store(q + q_index + 3);
    }
    if (v != nullptr) root.velocity.store(v + v_index);
  }
};

/// Writes `of_joint(j)` and `of_root(t)` to each StatePlace. Does not sync.
template <class Team, class Real, class OfJoint, class OfRoot, class... Places>
DROVES_INLINE void write_records(Team team, const Model<Real>& model, OfJoint of_joint, OfRoot of_root,
                                 Places... places) {
  for_each(team, model.joints, [&](int j) {
    const JointState<Real> state = of_joint(j);
    const int q_index = model.bodies[j].q_index;
    const int v_index = model.frames[j].v_index;
    (places.write(q_index, v_index, state), ...);
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = model.trees[t];
    if (!tree.free()) return;
    const RootState<Real> root = of_root(t);
    (places.write(tree.q_index, tree.v_index, root), ...);
  });
}

/// Writes the scratch's state to each StatePlace. Does not sync.
template <class Team, class Real, class... Places>
DROVES_INLINE void write_state(Team team, const Model<Real>& model, const World<Real>& world, Places... places) {
  write_records(
      team, model, [&](int j) { return world.joint(j); }, [&](int t) { return world.root(t); }, places...);
}

/// Writes the scratch's state to the batch, with its last good copy and its roundoff. Does not sync.
template <class Team, class Real>
DROVES_INLINE void store_state(Team team, const Model<Real>& model, const World<Real>& world) {
  Real* last_good = world.slice(world.batch().last_good, model.nq + model.nv);
  write_state(team, model, world,
              StatePlace<Real>{world.slice(world.batch().q, model.nq), world.slice(world.batch().v, model.nv)},
              StatePlace<Real>{last_good, last_good + model.nq});
  Real* roundoff = world.slice(world.batch().roundoff, model.nq + model.nv);
  write_records(
      team, model, [&](int j) { return world.joint_roundoff(j); }, [&](int t) { return world.root_roundoff(t); },
      StatePlace<Real>{roundoff, roundoff + model.nq});
}

template <class Team, class Real>
DROVES_INLINE bool commands_are_sane(Team team, const Model<Real>& model, const WorldData<Real>& world) {
  bool sane = true;
  for_each(team, world.present() ? model.joints : 0, [&](int j) {
    const auto of_joint = [&](const Real* array) { return world.slice(array, model.joints)[j]; };
    const Commands<Real>& given = world.batch().given;
    sane &= are_sane_commands(of_joint(given.target), of_joint(given.velocity_target), of_joint(given.force));
  });
  const int pushes = world.present() && world.batch().external_force != nullptr ? 6 * model.listed_links.size : 0;
  for_each(team, pushes,
           [&](int i) { sane &= within(world.slice(world.batch().external_force, pushes)[i], strongest<Real>); });
  return !team.any(!sane);
}

/// Loads a world that is about to step, or its last good state if it must, and returns its status. Returns synced.
template <class Team, class Real>
DROVES_INLINE std::uint32_t load_checked(Team team, const Model<Real>& model, const World<Real>& world) {
  std::uint32_t bits = world.batch().status[world.index()];
  if (!commands_are_sane(team, model, world)) bits |= status::bad_command;
  const bool sane = load_state(team, model, world);
  if (team.any_in_step(!sane)) {
    const Real* last_good = world.slice(world.batch().last_good, model.nq + model.nv);
    load_state(team, model, world, sane ? world.slice(world.batch().q, model.nq) : last_good,
               sane ? world.slice(world.batch().v, model.nv) : last_good + model.nq);
  }
  load_roundoff(team, model, world);
  return sane ? bits : bits | status::bad_state;
}

/// Whether the velocities stay sane with the dv that `w` holds.
template <class Team, class Real>
DROVES_INLINE bool change_is_sane(Team team, const Model<Real>& model, const World<Real>& world) {
  bool sane = true;
  for_each(team, model.joints, [&](int j) { sane &= within(world.joint(j).velocity + world.dv()[j], fastest<Real>); });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = model.trees[t];
    if (!tree.free()) return;
    const Spatial<Real> velocity = world.root(t).velocity + Spatial<Real>::load(world.dv() + tree.first_dof);
    // A lone body's spin must also be one that `tumble` can follow.
    const Real fastest_spin = tree.lone() ? smaller(fastest<Real>, 30 * model.inverse_h) : fastest<Real>;
    sane = sane && within(velocity.linear, fastest<Real>) && within(velocity.angular, fastest_spin);
  });
  return !team.any(!sane);
}

}  // namespace droves::kernels
