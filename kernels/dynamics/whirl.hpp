#pragma once

#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/kinematics.hpp"

// Explicit Coriolis terms add to a free tree's angular momentum by the square of the angle that it turns in a step, so
// a fast spin would feed on itself and blow up. A tree that whirls therefore ends each step with exactly the momentum
// that it had, plus the impulses from outside: its root's velocity is corrected to that, in the new pose. This takes
// two more passes over the bodies, which slower trees are spared.
namespace droves::kernels {

/// A jointed tree whirls if its root turns by more than this in a step [rad].
template <class Real>
inline constexpr Real whirling_turn = Real(0.05);

template <class Real>
DROVES_INLINE bool whirls(const Model<Real>& model, Vec3<Real> angular_velocity) {
  return dot(angular_velocity, angular_velocity) * (model.h * model.h) > whirling_turn<Real> * whirling_turn<Real>;
}

/// Given dv in `w`, whether this lane finds a tree that will whirl.
template <class Team, class Real>
DROVES_INLINE bool will_whirl(Team team, const Model<Real>& model, const World<Real>& world) {
  bool found = false;
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free() || tree.lone()) return;
    found |= whirls(model, world.root(t).velocity.angular + Vec3<Real>::load(world.w() + tree.first_dof + 3));
  });
  return found;
}

/// A tree as one body.
template <class Real>
struct WholeTree {
  Vec3<Real> com;         ///< from its origin
  Sym3<Real> rotational;  ///< about `com`
  Spatial<Real> motion;   ///< the velocity of `com`, and the angular momentum about it
};

/// Calls `work(t, tree, whole)` on one lane for each free, jointed tree, with the sum of
/// `momentum_of(body, inertia, motion)`. Overwrites the bodies and factors. Returns synced.
template <class Team, class Real, class MomentumOf, class Work>
DROVES_INLINE void sum_trees(Team team, const Model<Real>& model, const World<Real>& world, MomentumOf momentum_of,
                             Work work) {
  forward_kinematics(team, model, world);
  DROVES_DO_NOT_UNROLL
  for (int t = 0; t < model.trees.size; ++t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free() || tree.lone()) continue;
    RigidInertia<Real> own{};
    Spatial<Real> momentum{};
    for_each(team, model.bodies.size, [&](int b) {
      if (model.bodies[b].tree != t) return;
      const BodyMotion<Real> motion = fetch(world.body(b).motion);
      const RigidInertia<Real> I = inertia_at(motion.pose, world.value(model.values.inertias, b));
      own = {own.mass + I.mass, own.moment + I.moment, own.rotational + I.rotational};
      momentum = momentum + momentum_of(b, I, motion);
    });
    const Real mass = team.sum(own.mass);
    const Vec3<Real> com = sum_over(team, own.moment) * (1 / mass);
    const Sym3<Real> rotational = sum_over(team, own.rotational) + point_inertia(-mass, com);
    const Vec3<Real> linear = sum_over(team, momentum.linear);
    const Vec3<Real> angular = sum_over(team, momentum.angular) - cross(com, linear);
    team.sync();  // `work` may write what the other lanes have read
    if (team.lane() == 0)
      work(t, tree, WholeTree<Real>{com, rotational, {world.root(t).velocity.linear + linear * (1 / mass), angular}});
  }
  team.sync();
}

/// Before integrating: from dv in `w`, finds the WholeTree::motion that each tree should end with, and leaves it in the
/// scratch of its first chain. Returns synced.
template <class Team, class Real>
DROVES_INLINE void foresee_momenta(Team team, const Model<Real>& model, const World<Real>& world) {
  // By Newton and Euler, the impulses from outside add up to those that the bodies' accelerations take.
  const auto after_impulses = [&](int body, const RigidInertia<Real>& I, const BodyMotion<Real>& motion) {
    const Spatial<Real> lift = world.body(model.root_of(model.bodies[body].tree)).motion.acceleration;
    const Spatial<Real> change = (motion.acceleration - lift) * model.h + motion_by_w(model, world, body);
    const Spatial<Real> before = I * motion.velocity;
    return add_force_cross(before + I * change, motion.velocity * model.h, before);
  };
  sum_trees(team, model, world, after_impulses,
            [&](int /*t*/, const TreeInfo<Real>& tree, const WholeTree<Real>& whole) {
              world.remainder(tree.first_branch).bias = whole.motion;
            });
}

/// After integrating: if `wanted`, gives each tree that whirls what was foreseen, and adds that change to dv.
/// Returns synced.
template <class Team, class Real>
DROVES_INLINE void restore_momenta(Team team, const Model<Real>& model, const World<Real>& world, bool wanted) {
  const auto at_present = [](int /*body*/, const RigidInertia<Real>& I, const BodyMotion<Real>& motion) {
    return I * motion.velocity;
  };
  sum_trees(team, model, world, at_present, [&](int t, const TreeInfo<Real>& tree, const WholeTree<Real>& whole) {
    Spatial<Real>& velocity = world.root(t).velocity;
    if (!wanted || !whirls(model, velocity.angular)) return;
    const Spatial<Real> lacking = world.remainder(tree.first_branch).bias - whole.motion;
    const Vec3<Real> turn = inverse(whole.rotational) * lacking.angular;
    const Spatial<Real> change{lacking.linear - cross(turn, whole.com), turn};
    velocity = velocity + change;
    (Spatial<Real>::load(world.w() + tree.first_dof) + change).store(world.w() + tree.first_dof);
  });
}

}  // namespace droves::kernels
