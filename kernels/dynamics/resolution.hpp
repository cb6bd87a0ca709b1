#pragma once

#include "kernels/dynamics/drives.hpp"
#include "kernels/dynamics/flight.hpp"

// Which trees an Euler step does not resolve. It takes Coriolis and gyroscopic forces from the start of the step, which
// changes their energy by about the square of the angle turned. That does no harm where damping takes out more.
namespace droves::kernels {

/// Slower than this, a motion is rounding [rad/s].
template <class Real>
inline constexpr Real still = Real(1e-4);

/// How some joints move in a step.
template <class Real>
struct JointMotions {
  MaskOf<Real> too_fast{};  ///< for its damping
  Real turn_before = 0;     ///< the largest at the velocity before the step [rad]
  Real undamped_turn = 0;   ///< the largest [rad]
  Real tautness = 0;        ///< the largest JointCoupling::hanging over the inertia that its joint moves [1/m]

  /// A joint whose `velocity` gains `change`.
  DROVES_INLINE void include(const ConstantsFor<Real>& model, JointRole role, Real hanging,
                             const JointSettings<Real>& settings, Real velocity, Real change, Real inverse_pivot) {
    const Real largest_turn = Real(0.25);
    const Real least_damping = Real(0.005);
    const MaskOf<Real> races = model.h * larger(abs(velocity), abs(velocity + change)) > largest_turn;
    const MaskOf<Real> moves = all_hold(abs(velocity) >= still<Real>, role == JointRole::coupled);
    const Real turn = choose(moves, model.h * abs(velocity), Real(0));
    turn_before = larger(turn_before, turn);
    const Real mobility = inverse_pivot * inverse_pivot;
    // The fraction of its velocity that it loses in a step.
    const Real damping = (gain_of(model, settings) + model.h * settings.damping) * mobility;
    too_fast = any_holds(too_fast, all_hold(races, role != JointRole::isolated),
                         all_hold(damping >= least_damping, turn * turn > 2 * damping));
    undamped_turn = larger(undamped_turn, choose(damping < least_damping, turn, Real(0)));
    tautness = larger(tautness, choose(moves, hanging * mobility, Real(0)));
  }

  /// Reads dv and the factor's pivots.
  DROVES_INLINE void include(const Model<Real>& model, const World<Real>& world, int joint) {
    const JointCoupling<Real> coupling = fetch(model.joint_couplings[joint]);
    include(model, coupling.role, coupling.hanging, fetch(world.value(model.values.settings, joint)),
            world.joint(joint).velocity, world.dv()[joint], world.inverse_pivot(joint));
  }

  /// A heavy load makes light links vibrate like a string. From about 1 on, an Euler step would blow that up.
  [[nodiscard]] DROVES_INLINE Real stiffness(const ConstantsFor<Real>& model, Vec3<Real> gravity) const {
    return model.h * model.h * tautness * norm(gravity);
  }

  /// Whether they oscillate within a step, so that the Euler step's dv says little of their path.
  [[nodiscard]] DROVES_INLINE MaskOf<Real> stiff(const ConstantsFor<Real>& model, Vec3<Real> gravity) const {
    return turn_before > Real(0.5) || stiffness(model, gravity) > Real(0.2);
  }

  /// The errors of undamped joints add up, so theirs is a budget for the episode. `euler_error` includes this step.
  [[nodiscard]] DROVES_INLINE MaskOf<Real> unresolved(const ConstantsFor<Real>& model, Vec3<Real> gravity,
                                                      Real euler_error) const {
    const Real largest_error = Real(2e-3);
    return any_holds(too_fast, stiffness(model, gravity) > Real(0.02),
                     all_hold(undamped_turn > 0, euler_error > largest_error));
  }
};

/// A world's `euler_error` after a step with this largest undamped turn.
template <class Real>
DROVES_INLINE Real with_euler_error(Real euler_error, Real undamped_turn) {
  return smaller(euler_error + undamped_turn * undamped_turn, Real(1));
}

/// For a floating base that turns at `spin` after the step, and whose flight has this `age`. Nothing damps the tumbling
/// of a base in flight, or the nutation that a wheel gives it, so in a long flight any error would add up.
template <class Real>
DROVES_INLINE MaskOf<Real> base_is_unresolved(const ConstantsFor<Real>& model, Vec3<Real> spin, Real age) {
  const Real largest_turn = Real(0.05);
  const Real long_flight = Real(0.25);  // [s]
  const Real speed = norm(spin);
  return any_holds(model.h * speed > largest_turn, all_hold(speed > still<Real>, model.h * age > long_flight));
}

/// Reads dv.
template <class Real>
DROVES_INLINE bool root_is_unresolved(const Model<Real>& model, const World<Real>& world, int t, bool flying) {
  const TreeInfo<Real> tree = fetch(model.trees[t]);
  return tree.floats() &&
         base_is_unresolved(model, world.root(t).velocity.angular + Vec3<Real>::load(world.dv() + tree.first_dof + 3),
                            flying ? static_cast<Real>(world.flight(t, model.trees.size).age) : 0);
}

/// Whether a world has such a tree, in all lanes. It is `flying` if any of its trees is. Adds this step to
/// `euler_error`.
template <class Team, class Real>
DROVES_INLINE bool is_unresolved(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                 bool flying, Real& euler_error) {
  JointMotions<Real> motions;
  for_each(team, running ? model.joints : 0, [&](int j) { motions.include(model, world, j); });
  euler_error = with_euler_error(euler_error, Real(team.largest(motions.undamped_turn)));
  bool found = motions.unresolved(model, world.value(model.values.environment).gravity, euler_error);
  for_each(team, running ? model.trees.size : 0, [&](int t) { found |= root_is_unresolved(model, world, t, flying); });
  return team.any(found);
}

enum class Resolution {
  resolved,
  unresolved,
  stiff,
};

/// The same for one tree, by one lane.
template <class Real>
DROVES_INLINE Resolution resolution_of(const Model<Real>& model, const World<Real>& world, int t, Real euler_error) {
  const Coupling& tree = model.couplings[t];
  JointMotions<Real> motions;
  for (int j = 0; j < tree.joints; ++j) motions.include(model, world, tree.first_joint + j);
  const Vec3<Real> gravity = world.value(model.values.environment).gravity;
  if (motions.stiff(model, gravity)) return Resolution::stiff;
  const bool unresolved =
      motions.unresolved(model, gravity, euler_error) || root_is_unresolved(model, world, t, /*flying=*/true);
  return unresolved ? Resolution::unresolved : Resolution::resolved;
}

}  // namespace droves::kernels
