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

/// Reads the solved rows, and notes which floating trees something else has pushed or `shifted`. Returns whether any is
/// in flight. Does not sync.
template <Tier tier, class Team, class Real>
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
      const bool second = tier >= Tier::scene && row.other_body != none && model.bodies[row.other_body].tree == t;
      const bool first = model.trees.size == 1 || model.bodies[row.body].tree == t;
      pushed |= row.core.kind == RowKind::contact && (row.core.impulse.x > 0 || shifted) && first != second;
    });
    pushed = team.any(pushed);
    if (!running || team.lane() != t % Team::lanes) continue;
    Flight<Real>& flight = world.flight(t, model.trees.size);
    const int age = pushed ? -longest_hop : smaller(flight.age, 1 << 30) + 1;
    flight.age = age;
    if (pushed) flight.mass = 0;
    flying |= age >= 0;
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
  const Real mass = team.sum(own.mass);
  const Vec3<Real> com = sum_over(team, own.moment) * (1 / mass);
  const auto about_com = [&](Spatial<Real> part) {
    const Vec3<Real> linear = sum_over(team, part.linear);
    return Spatial<Real>{linear, sum_over(team, part.angular) - cross(com, linear)};
  };
  momentum = about_com(momentum);
  return {{com, momentum.linear * (1 / mass), momentum.angular, mass, 0},
          sum_over(team, own.rotational) + point_inertia(-mass, com),
          pushed ? about_com(push) : push};
}

/// Moves a root, and changes its velocity, so that its tree has the flight that is due. Returns that flight, as the
/// new root sees it.
template <class Real>
DROVES_INLINE Flight<Real> correct_root(const World<Real>& world, int t, const WholeTree<Real>& whole,
                                        const Flight<Real>& due) {
  const Vec3<Real> turning = inverse(whole.rotational) * (due.angular_momentum - whole.motion.angular_momentum);
  const Vec3<Real> speeding = due.com_velocity - whole.motion.com_velocity - cross(turning, whole.motion.com);
  accumulate(world.root(t).velocity, world.root_roundoff(t).velocity, {speeding, turning});
  accumulate(world.root(t).X_WB.position, world.root_roundoff(t).X_WB.position, due.com - whole.motion.com);
  return {whole.motion.com, due.com_velocity - speeding, due.angular_momentum, due.mass, due.age};
}

/// If `wanted`, corrects each tree whose flight is known, and notes it for the others that fly. The forces from outside
/// then act on it for the time `ahead`. Overwrites the bodies and factors. Returns synced.
template <class Team, class Real>
DROVES_LARGE void keep_flights(Team team, const Model<Real>& model, const World<Real>& world, bool wanted, Real ahead) {
  forward_kinematics(team, model, world, /*stepping=*/true);
  DROVES_DO_NOT_UNROLL
  for (int t = 0; t < model.trees.size; ++t) {
    if (!model.trees[t].can_fly()) continue;
    const WholeTree<Real> whole = sum_tree(team, model, world, t);
    if (!wanted || team.lane() != t % Team::lanes) continue;
    Flight<Real>& kept = world.flight(t, model.trees.size);
    if (kept.age < 0) continue;
    Flight<Real> flight = kept.mass > 0 ? correct_root(world, t, whole, kept) : whole.motion;
    const Vec3<Real> gravity = world.value(model.values.environment).gravity;
    flight.com_velocity = flight.com_velocity + (gravity + whole.push.linear * (1 / flight.mass)) * ahead;
    flight.angular_momentum = flight.angular_momentum + whole.push.angular * ahead;
    flight.age = kept.age;
    kept = flight;
  }
  team.sync();
}

}  // namespace droves::kernels
