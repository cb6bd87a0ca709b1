#pragma once

#include "kernels/dynamics/flight.hpp"
#include "kernels/dynamics/free_body.hpp"

// Every change of the state is a compensated sum, so that none is lost, however small it is beside the number that it
// changes.
namespace droves::kernels {

/// Adds a turn, given in world axes, and takes out what the quaternion's length has gained.
template <class Real>
DROVES_INLINE void accumulate_turn(Quat<Real>& rotation, Quat<Real>& roundoff, Quat<Real> turn) {
  const Real less_one = choose(turn.w > 0, -dot(turn.xyz, turn.xyz) / (1 + turn.w), turn.w - 1);
  accumulate(rotation, roundoff, Quat<Real>{turn.xyz, less_one + (1 - squared_norm(rotation)) / 2} * rotation);
}

/// The fraction of the step that passes before a tree's first bounce, or 0 if it has none.
template <class Real>
DROVES_INLINE Real before_impact(const Model<Real>& model, const World<Real>& world, int rows, int tree) {
  if (!model.bouncy) return 0;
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

/// Adds `change` to a joint's velocity, and moves it by the new one and by `shift`.
template <class Real>
DROVES_INLINE void advance_joint(Real h, Real change, Real shift, JointState<Real>& state, JointState<Real>& roundoff) {
  accumulate(state.velocity, roundoff.velocity, change);
  accumulate(state.position, roundoff.position, h * state.velocity + shift);
}

/// The same for a free root. `move_of(root)` is what the step does to it at its new velocity.
template <class Real, class MoveOf>
DROVES_INLINE void advance_root(const Spatial<Real>& change, RootState<Real>& root, RootState<Real>& roundoff,
                                MoveOf move_of) {
  // A user may write a quaternion of any length.
  const MaskOf<Real> stretched = !within(squared_norm(root.X_WB.rotation) - 1, 100 * epsilon<Real>);
  if (anywhere(stretched)) [[unlikely]]
    root.X_WB.rotation = choose(stretched, normalized(root.X_WB.rotation), root.X_WB.rotation);
  accumulate(root.velocity, roundoff.velocity, change);
  const RootChange<Real> rest = move_of(root);
  accumulate(root.X_WB.position, roundoff.X_WB.position, rest.move);
  accumulate_turn(root.X_WB.rotation, roundoff.X_WB.rotation, rest.turn);
}

/// That move for the root of a jointed tree.
template <class Real>
DROVES_INLINE RootChange<Real> euler_move(Real h, const Spatial<Real>& shift, const RootState<Real>& root) {
  const Spatial<Real> move = root.velocity * h + shift;
  return {exponential(move.angular), move.linear, {}};
}

/// Semi-implicit Euler: adds dv to the velocities, and moves by the new ones; if the world is
/// `shifted`, also by its `shift`. A tree that bounces moves by the old ones until it hits. If it is `flying`, its
/// flights are taken along. Does not sync.
template <class Team, class Real>
DROVES_INLINE void integrate(Team team, const Model<Real>& model, const World<Real>& world, int rows, bool shifted,
                             bool flying) {
  for_each(team, model.joints, [&](int j) {
    JointState<Real> state = world.joint(j);
    JointState<Real> roundoff = world.joint_roundoff(j);
    const Real held_back = model.h * before_impact(model, world, rows, model.bodies[j].tree) * world.dv()[j];
    advance_joint(model.h, world.dv()[j], (shifted ? world.shift()[j] : 0) - held_back, state, roundoff);
    world.joint(j) = state;
    world.joint_roundoff(j) = roundoff;
  });
  for_each(team, model.trees.size, [&](int t) {
    const TreeInfo<Real> tree = fetch(model.trees[t]);
    if (!tree.free()) return;
    const Spatial<Real> change = Spatial<Real>::load(world.dv() + tree.first_dof);
    Spatial<Real> shift = change * (-model.h * before_impact(model, world, rows, t));
    if (shifted) shift = shift + Spatial<Real>::load(world.shift() + tree.first_dof);
    RootState<Real> root = fetch(world.root(t));
    RootState<Real> roundoff = fetch(world.root_roundoff(t));
    advance_root(change, root, roundoff, [&](RootState<Real>& moving) {
      if (!tree.lone()) return euler_move(model.h, shift, moving);
      const RootChange<Real> rest = coast(world.value(model.values.inertias, model.root_of(t)), model.h, shift, moving);
      accumulate(moving.velocity, roundoff.velocity, rest.gain);
      return rest;
    });
    world.root(t) = root;
    world.root_roundoff(t) = roundoff;
    if (flying && !tree.lone()) follow_root(world.flight(t, model.trees.size), model.h, change.linear, shift.linear);
  });
}

}  // namespace droves::kernels
