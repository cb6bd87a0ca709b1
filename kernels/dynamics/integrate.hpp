#pragma once

#include "kernels/dynamics/free_body.hpp"

// Every change of the state is a compensated sum, so that none is lost, however small it is beside the number that it
// changes.
namespace droves::kernels {

/// Adds a turn, given in world axes, and takes out what the quaternion's length has gained.
template <class Real>
DROVES_INLINE void accumulate_turn(Quat<Real>& rotation, Quat<Real>& roundoff, Quat<Real> turn) {
  const Real less_one = turn.w > 0 ? -dot(turn.xyz, turn.xyz) / (1 + turn.w) : turn.w - 1;
  accumulate(rotation, roundoff, Quat<Real>{turn.xyz, less_one + (1 - squared_norm(rotation)) / 2} * rotation);
}

/// The fraction of the step that passes before a tree's first bounce, or 0 if it has none.
template <Tier tier, class Real>
DROVES_INLINE Real before_impact(const Model<Real>& model, const World<Real>& world, int rows, int tree) {
  if (tier == Tier::walker || !model.bouncy) return 0;
  Real first = boundless<Real>;
  for (int i = 0; i < rows; ++i) {
    const Row<Real>& row = world.row(i);
    if (row.core.event != RowEvent::bounce || row.core.impulse.x == 0) continue;
    if (model.bodies[row.body].tree == tree || (row.other_body != none && model.bodies[row.other_body].tree == tree)) {
      first = smaller(first, row.place.impact);
    }
  }
  return first < boundless<Real> ? first : 0;
}

/// Adds `change` to a free root's velocity, and moves it by the new one and by `shift`.
template <class Real>
DROVES_INLINE void advance_root(const Model<Real>& model, const World<Real>& world, int t, bool lone,
                                Spatial<Real> change, Spatial<Real> shift) {
  RootState<Real> root = fetch(world.root(t));
  RootState<Real> roundoff = fetch(world.root_roundoff(t));
  // A user may write a quaternion of any length.
  if (!within(squared_norm(root.X_WB.rotation) - 1, 100 * epsilon<Real>))
    root.X_WB.rotation = normalized(root.X_WB.rotation);
  accumulate(root.velocity, roundoff.velocity, change);
  const Spatial<Real> move = root.velocity * model.h + shift;
  RootChange<Real> rest{{}, move.linear, {}};
  if (lone) {
    rest = coast(world.value(model.values.inertias, model.root_of(t)), model.h, shift, root);
    accumulate(root.velocity, roundoff.velocity, rest.gain);
  } else {
    rest.turn = exponential(move.angular);
  }
  accumulate(root.X_WB.position, roundoff.X_WB.position, rest.move);
  accumulate_turn(root.X_WB.rotation, roundoff.X_WB.rotation, rest.turn);
  world.root(t) = root;
  world.root_roundoff(t) = roundoff;
}

/// Semi-implicit Euler: adds dv, which `w` holds, to the velocities, and moves by the new ones; if the world is
/// `shifted`, also by its `shift`. A tree that bounces moves by the old ones until it hits. If it is `flying`, its
/// flights are taken along. Does not sync.
template <Tier tier, class Team, class Real>
DROVES_INLINE void integrate(Team team, const Model<Real>& model, const World<Real>& world, int rows, bool shifted,
                             bool flying) {
  for_each(team, model.joints, [&](int j) {
    JointState<Real> state = world.joint(j);
    JointState<Real> roundoff = world.joint_roundoff(j);
    accumulate(state.velocity, roundoff.velocity, world.w()[j]);
    Real move = model.h * state.velocity + (shifted ? world.shift()[j] : 0);
    if constexpr (tier >= Tier::mesh) {
      move -= model.h * before_impact<tier>(model, world, rows, model.bodies[j].tree) * world.w()[j];
    }
    accumulate(state.position, roundoff.position, move);
    world.joint(j) = state;
    world.joint_roundoff(j) = roundoff;
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    const Spatial<Real> change = Spatial<Real>::load(world.w() + tree.first_dof);
    Spatial<Real> shift = change * (-model.h * before_impact<tier>(model, world, rows, t));
    if (shifted) shift = shift + Spatial<Real>::load(world.shift() + tree.first_dof);
    advance_root(model, world, t, tree.lone(), change, shift);
    if (!flying || tree.lone()) return;
    Flight<Real>& flight = world.flight(t, model.trees.size);
    flight.com_velocity = flight.com_velocity - change.linear;
    flight.com = flight.com + (flight.com_velocity * model.h - shift.linear);
  });
}

}  // namespace droves::kernels
