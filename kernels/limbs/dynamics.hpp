#pragma once

#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/cholesky.hpp"
#include "kernels/dynamics/flight.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/limbs/state.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/path.hpp"

namespace droves::kernels {

/// Writes each body's motion to the scratch, from the root to the limb's tip, and calls `visit(body, motion)`.
template <class Robot, class Real, class Visit>
DROVES_INLINE void walk(const Robot& robot, const RootState<Real>& root, Vec3<Real> gravity, Visit visit) {
  const auto& pack = robot.pack;
  auto& fast = robot.fast();
  BodyMotion<Real> motion = root_motion(root, gravity * robot.tables.weight_share);
  DROVES_DO_NOT_UNROLL
  for (int body = 0;; ++body) {
    pack.store(fast.motion(body), motion);
    visit(body, motion);
    if (body == Robot::joints) break;
    if (Robot::spine > 0 && body == Robot::spine) {
      DROVES_DO_NOT_UNROLL
      for (int level = 0; level < Robot::spine; ++level) {
        pack.where(robot.attachment == Real(level),
                   [&](MaskOf<Real> live) { motion = choose(live, pack.load(fast.motion(level)), motion); });
      }
    }
    const int j = body;
    const JointFrame<Real>& frame = robot.frame(j);
    JointState<Real> state = pack.load(fast.states[j]).state();
    pack.each(has_many_turns(frame, state.position), [&](int k) {
      pack.put(state.position, k, without_turns(pack.at(state.position, k), pack.at(robot.roundoff(j).position, k)));
    });
    cross_joint(frame, state, motion);
  }
}

/// The users' forces on a body, in the worlds that are `pushed`.
template <class Robot, class Real>
DROVES_INLINE Spatial<Real> push_on(const Robot& robot, MaskOf<Real> pushed, int body, const Pose<Real>& pose) {
  Spatial<Real> push{};
  robot.pack.each(pushed, [&](int k) {
    const int index = robot.body_index(body, k);
    if (index != none)
      robot.pack.put(push, k, external_force(robot.model, robot.world(k), index, robot.pack.at(pose, k)));
  });
  return push;
}

template <class Robot, class Real>
DROVES_INLINE BodyLoad<Real> load_on(const Robot& robot, MaskOf<Real> pushed, int body,
                                     const BodyMotion<Real>& motion) {
  BodyLoad<Real> load = load_of(motion, robot.inertia(body));
  if (anywhere(pushed)) [[unlikely]]
    load.bias = load.bias - push_on(robot, pushed, body, motion.pose);
  return load;
}

/// The `unit_motion` of joint j, whose body has this pose.
template <class Robot, class Real>
DROVES_INLINE Spatial<Real> unit_motion_of(const Robot& robot, int j, const Pose<Real>& pose) {
  const JointFrame<Real>& frame = robot.frame(j);
  return unit_motion(frame.slides != 0, pose.position, matrix(pose.rotation) * frame.axis);
}

/// `keep_flight` for the worlds that are `flying`.
template <class Robot, class Real>
DROVES_STAGE void keep_flights(const Robot& robot, MaskOf<Real> flying, Vec3<Real> gravity, Real ahead,
                               LimbState<Robot>& state) {
  const auto& pack = robot.pack;
  RigidInertia<Real> inertia{};
  Spatial<Real> momentum{};
  Spatial<Real> push{};
  walk(robot, state.root, gravity, [&](int body, const BodyMotion<Real>& motion) {
    const RigidInertia<Real> own =
        choose(robot.owns(body), inertia_at(motion.pose, robot.inertia(body)), RigidInertia<Real>{});
    inertia = inertia + own;
    momentum = momentum + own * motion.velocity;
    if (anywhere(state.pushed)) [[unlikely]]
      push = push + push_on(robot, state.pushed && robot.owns(body), body, motion.pose);
  });
  const WholeTree<Real> whole = whole_tree(sum_over(pack, inertia), sum_over(pack, momentum), sum_over(pack, push));

  pack.sync();  // one lane has written the flight
  Flight<Real> flight{};
  pack.each(flying, [&](int k) { pack.put(flight, k, robot.flight(k)); });
  keep_flight(whole, gravity, ahead, flight, state.root, state.root_roundoff);
  pack.sync();
  pack.each(flying && robot.is_limb(0), [&](int k) { robot.flight(k) = pack.at(flight, k); });
}

/// What a step does to a root.
template <class Real>
struct RootStep {
  Spatial<Real> dv;
  Spatial<Real> shift;  ///< beyond what its velocity gives
};

/// A lane's part of the Cholesky factor (cholesky.hpp): the rows of its limb, and those of the trunk, which all lanes
/// repeat. Those of the joints are in the scratch.
template <class Robot>
class LimbFactor {
 public:
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;

  DROVES_INLINE explicit LimbFactor(const Robot& robot) : robot_(robot) {}

  /// Reads the bodies' motions, and overwrites them. The right-hand side has an impulse `on_root`, and
  /// `load_of_joint(j)` gives a JointLoad. Writes w = L^-T (right-hand side - h bias forces).
  template <class LoadOfJoint>
  DROVES_STAGE void factorize(Mask pushed, const Spatial<Real>& on_root, LoadOfJoint load_of_joint, Real* w) {
    const auto& pack = robot_.pack;
    auto& fast = robot_.fast();
    const Real h = robot_.model.h;
    ArticulatedBody<Real> subtree{};
    ArticulatedBody<Real> limb{};
    int body = Robot::joints;
    // First come the limbs, and then each body of the trunk with those that hang from it.
    DROVES_DO_NOT_UNROLL
    for (int level = Robot::spine; level >= 0; --level) {
      DROVES_DO_NOT_UNROLL
      do {
        const int j = body - 1;
        const BodyMotion<Real>& motion = pack.load(fast.motion(body));
        const Spatial<Real> S = unit_motion_of(robot_, j, motion.pose);
        add_load(load_on(robot_, pushed, body, motion), h, subtree);
        const JointLoad<Real> own = load_of_joint(j);
        const Eliminated<Real> row = eliminate(S, own.diagonal, own.impulse, subtree);
        pack.store(fast.factor(j), row.factor);
        pack.store(fast.pivot(j), {row.inverse_pivot, row.w, 0, 0});
      } while (--body > level);
      if (level == Robot::spine) limb = subtree;
      add_limbs(level, limb, subtree);
    }
    add_load(load_on(robot_, pushed, 0, pack.load(fast.motion(0))), h, subtree);
    root_ = {};
    Spatial<Real> of_root{};
    if (robot_.tables.floating) {
      root_ = factorize_block(subtree.inertia);
      of_root = solve_transposed(root_, on_root - subtree.bias);
    }
    of_root.store(w);
    DROVES_UNROLL
    for (int j = 0; j < Robot::joints; ++j) w[6 + j] = pack.field(fast.pivot(j), &LimbPivot<Real>::w);
  }

  /// L^-1 w. Returns the root's part, and calls `take(j, part, inverse_pivot, change)` for the joints', with
  /// what they add up to for the joint's body.
  template <class Take>
  DROVES_INLINE Spatial<Real> back_substitute(const Real* w, Take take) const {
    const auto& pack = robot_.pack;
    auto& fast = robot_.fast();
    DROVES_UNROLL
    for (int j = 0; j < Robot::joints; ++j) pack.field(fast.pivot(j), &LimbPivot<Real>::w) = w[6 + j];
    const Spatial<Real> of_root = solve(root_, Spatial<Real>::load(w));
    Spatial<Real> change = of_root;
    Spatial<Real> at_attachment = change;
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) {
      if (Robot::spine > 0 && j == Robot::spine) change = at_attachment;
      const LimbPivot<Real>& pivot = pack.load(fast.pivot(j));
      const Real part = substitute_back(pack.load(fast.factor(j)), pivot.inverse_pivot, pivot.w, change);
      take(j, part, pivot.inverse_pivot, change);
      if (j < Robot::spine) at_attachment = choose(robot_.attachment > Real(j), change, at_attachment);
    }
    return of_root;
  }

  /// Y = L^-T J^T, for impulses on a body and for `torque_on(j)`, which is taken over that joint's pivot.
  template <class Part, class TorqueOn>
  DROVES_INLINE void carry_to_root(Real body, Impulses<Part> f, TorqueOn torque_on, Part* y) const {
    DROVES_UNROLL
    for (int j = Robot::joints - 1; j >= 0; --j) {
      const JointFactor<Real>& factor = robot_.pack.load(robot_.fast().factor(j));
      y[6 + j] = choose(robot_.moves(j, body), add_share(torque_on(j), factor, f), Part{});
      pass_on(y[6 + j], factor, f);
    }
    f = solve_transposed(root_, f);
    DROVES_UNROLL
    for (int d = 0; d < 6; ++d) y[d] = f[d];
  }

 private:
  /// Adds the limbs that hang from a body of the trunk.
  DROVES_INLINE void add_limbs(int body, const ArticulatedBody<Real>& limb, ArticulatedBody<Real>& subtree) const {
    if (body < Robot::spine && (robot_.tables.branchings >> body & 1U) == 0) return;
    ArticulatedBody<Real> sum =
        Robot::spine == 0 ? limb : choose(robot_.attachment == Real(body), limb, ArticulatedBody<Real>{});
    DROVES_UNROLL
    for (Real& number : sum.inertia.packed) number = robot_.pack.sum(number);
    sum.bias = sum_over(robot_.pack, sum.bias);
    if (body == Robot::spine) {
      subtree = sum;
    } else {
      add_branch(sum, subtree);
    }
  }

  const Robot& robot_;
  Triangle6<Real> root_;  ///< all zeros for a fixed one, which nothing then moves
};

}  // namespace droves::kernels
