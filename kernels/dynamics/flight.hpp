#pragma once

#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/kinematics.hpp"

// No step in joint coordinates keeps a tree's momentum exactly, and in flight nothing takes its errors out again. So a
// floating tree that touches nothing carries along where its centre of mass must be and what momentum it must have,
// which only forces from outside change, and its root is corrected to that.
namespace droves::kernels {

/// A flight starts this many steps after the last touch. Until then it is a hop, whose errors are like a contact's.
inline constexpr int longest_hop = 12;

template <class Real>
DROVES_INLINE bool in_flight(const Model<Real>& model, const World<Real>& world, int tree) {
  return model.trees[tree].can_fly() && world.flight(tree, model.trees.size).age >= 0;
}

/// Whether any tree of a world is in flight, in all lanes.
template <class Team, class Real>
DROVES_INLINE bool any_in_flight(Team team, const Model<Real>& model, const World<Real>& world) {
  bool found = false;
  for_each(team, world.present() ? model.trees.size : 0, [&](int t) { found |= in_flight(model, world, t); });
  return team.any(found);
}

/// A flight's age after a step in which something else has `pushed` its tree or not.
template <class Age, class Mask>
DROVES_INLINE Age age_after(Age age, Mask pushed) {
  return choose(pushed, Age(-longest_hop), smaller(age, Age(1 << 30)) + 1);
}

/// Reads the solved rows, and notes which floating trees something else has pushed or `shifted`. Returns whether any is
/// in flight. Does not sync.
template <class Team, class Real>
DROVES_INLINE bool note_touches(Team team, const Model<Real>& model, const World<Real>& world, bool running, int rows,
                                bool shifted) {
  if (world.batch().flights == nullptr) return false;
  bool flying = false;
  DROVES_DO_NOT_UNROLL
  for (int t = 0; t < model.trees.size; ++t) {
    if (!model.trees[t].can_fly()) continue;
    bool pushed = false;
    for_each(team, rows, [&](int i) {
      const Row<Real>& row = world.row(i);
      const bool second = row.other_body != none && model.bodies[row.other_body].tree == t;
      const bool first = model.trees.size == 1 || model.bodies[row.body].tree == t;
      pushed |= row.core.kind == RowKind::contact && (row.core.impulse.x > 0 || shifted) && first != second;
    });
    pushed = team.any(pushed);
    if (!running || team.lane() != t % Team::lanes) continue;
    Flight<Real>& flight = world.flight(t, model.trees.size);
    flight.age = age_after(flight.age, pushed);
    if (pushed) flight.mass = 0;
    flying |= flight.age >= 0;
  }
  return team.any(flying);
}

/// A tree as one body.
template <class Real>
struct WholeTree {
  Flight<Real> motion;
  Sym3<Real> rotational;  ///< about its centre of mass
  Spatial<Real> push;     ///< the users' forces, and their torque about that centre
};

/// From the sums over its bodies, all about its origin.
template <class Real>
DROVES_INLINE WholeTree<Real> whole_tree(const RigidInertia<Real>& inertia, Spatial<Real> momentum,
                                         Spatial<Real> push) {
  const Vec3<Real> com = inertia.moment * (1 / inertia.mass);
  return {{com, momentum.linear * (1 / inertia.mass), momentum.angular - cross(com, momentum.linear), inertia.mass, {}},
          inertia.rotational + point_inertia(-inertia.mass, com),
          {push.linear, push.angular - cross(com, push.linear)}};
}

/// Reads the bodies' motions. All lanes call it, and get the result.
template <class Team, class Real>
DROVES_INLINE WholeTree<Real> sum_tree(Team team, const Model<Real>& model, const World<Real>& world, int t) {
  const Coupling& tree = model.couplings[t];
  RigidInertia<Real> own{};
  Spatial<Real> momentum{};
  Spatial<Real> push{};
  const bool pushed = world.batch().external_force != nullptr;
  for_each(team, tree.joints + 1, [&](int i) {
    const int body = i < tree.joints ? tree.first_joint + i : model.root_of(t);
    const BodyMotion<Real> motion = fetch(world.body(body).motion);
    const RigidInertia<Real> I = inertia_at(motion.pose, world.value(model.values.inertias, body));
    own = own + I;
    momentum = momentum + I * motion.velocity;
    if (pushed) push = push + external_force(model, world, body, motion.pose);
  });
  return whole_tree(sum_over(team, own), sum_over(team, momentum), pushed ? sum_over(team, push) : push);
}

/// Moves a root, and changes its velocity, so that its tree has the flight that is due. Returns that flight, as the
/// new root sees it.
template <class Real>
DROVES_INLINE Flight<Real> correct_root(const WholeTree<Real>& whole, const Flight<Real>& due, RootState<Real>& root,
                                        RootState<Real>& roundoff) {
  const Vec3<Real> turning = inverse(whole.rotational) * (due.angular_momentum - whole.motion.angular_momentum);
  const Vec3<Real> speeding = due.com_velocity - whole.motion.com_velocity - cross(turning, whole.motion.com);
  accumulate(root.velocity, roundoff.velocity, {speeding, turning});
  accumulate(root.X_WB.position, roundoff.X_WB.position, due.com - whole.motion.com);
  return {whole.motion.com, due.com_velocity - speeding, due.angular_momentum, due.mass, due.age};
}

/// Corrects a flying tree's root if its flight is known, and otherwise notes it. The forces from outside then act on
/// the flight for the time `ahead`.
template <class Real>
DROVES_INLINE void keep_flight(const WholeTree<Real>& whole, Vec3<Real> gravity, Real ahead, Flight<Real>& kept,
                               RootState<Real>& root, RootState<Real>& roundoff) {
  const MaskOf<Real> known = kept.mass > 0;
  RootState<Real> new_root = root;
  RootState<Real> new_roundoff = roundoff;
  Flight<Real> flight = choose(known, correct_root(whole, kept, new_root, new_roundoff), whole.motion);
  root = choose(known, new_root, root);
  roundoff = choose(known, new_roundoff, roundoff);
  flight.com_velocity = flight.com_velocity + (gravity + whole.push.linear * (1 / flight.mass)) * ahead;
  flight.angular_momentum = flight.angular_momentum + whole.push.angular * ahead;
  flight.age = kept.age;
  kept = flight;
}

/// Takes a flight along with its root, whose velocity gains `change` and which is also moved by `shift`.
template <class Real>
DROVES_INLINE void follow_root(Flight<Real>& flight, Real h, Vec3<Real> change, Vec3<Real> shift) {
  flight.com_velocity = flight.com_velocity - change;
  flight.com = flight.com + (flight.com_velocity * h - shift);
}

/// If `wanted`, keeps the flight of each tree that has one. Overwrites the bodies and factors. Returns synced.
template <class Team, class Real>
DROVES_LARGE void keep_flights(Team team, const Model<Real>& model, const World<Real>& world, bool wanted, Real ahead) {
  forward_kinematics(team, model, world, /*stepping=*/true);
  DROVES_DO_NOT_UNROLL
  for (int t = 0; t < model.trees.size; ++t) {
    if (!model.trees[t].can_fly()) continue;
    const WholeTree<Real> whole = sum_tree(team, model, world, t);
    if (!wanted || team.lane() != t % Team::lanes) continue;
    Flight<Real>& kept = world.flight(t, model.trees.size);
    if (kept.age >= 0)
      keep_flight(whole, world.value(model.values.environment).gravity, ahead, kept, world.root(t),
                  world.root_roundoff(t));
  }
  team.sync();
}

}  // namespace droves::kernels
