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
  bool too_fast = false;   ///< for its damping
  Real turn_before = 0;    ///< the largest at the velocity before the step [rad]
  Real undamped_turn = 0;  ///< the largest [rad]
  Real tautness = 0;       ///< the largest JointCoupling::hanging over the inertia that its joint moves [1/m]

  /// Reads dv in `w`, and the factor's pivots.
  DROVES_INLINE void include(const Model<Real>& model, const World<Real>& world, int joint) {
    constexpr Real largest_turn = Real(0.25);
    constexpr Real least_damping = Real(0.005);
    const JointSettings<Real> settings = fetch(world.value(model.values.settings, joint));
    const JointCoupling<Real> coupling = fetch(model.joint_couplings[joint]);
    const Real velocity = world.joint(joint).velocity;
    const Real turn = model.h * abs(velocity);
    too_fast |=
        coupling.role != JointRole::isolated && larger(turn, model.h * abs(velocity + world.w()[joint])) > largest_turn;
    if (coupling.role != JointRole::coupled || abs(velocity) < still<Real>) return;

    turn_before = larger(turn_before, turn);
    const Real mobility = world.pivot(joint) * world.pivot(joint);
    // The fraction of its velocity that it loses in a step.
    const Real damping = (gain_of(model, settings) + model.h * settings.damping) * mobility;
    too_fast |= damping >= least_damping && turn * turn > 2 * damping;
    undamped_turn = larger(undamped_turn, damping < least_damping ? turn : 0);
    tautness = larger(tautness, coupling.hanging * mobility);
  }

  /// A heavy load makes light links vibrate like a string. From about 1 on, an Euler step would blow that up.
  [[nodiscard]] DROVES_INLINE Real stiffness(const Model<Real>& model, const World<Real>& world) const {
    return model.h * model.h * tautness * norm(world.value(model.values.environment).gravity);
  }

  /// The errors of undamped joints add up, so theirs is a budget for the episode. `euler_error` includes this step.
  [[nodiscard]] DROVES_INLINE bool unresolved(const Model<Real>& model, const World<Real>& world,
                                              Real euler_error) const {
    constexpr Real largest_error = Real(2e-3);
    return too_fast || stiffness(model, world) > Real(0.02) || (undamped_turn > 0 && euler_error > largest_error);
  }
};

/// Reads dv in `w`. Nothing damps the tumbling of a base in flight, or the nutation that a wheel gives it, so in a long
/// flight any error would add up.
template <class Real>
DROVES_INLINE bool root_is_unresolved(const Model<Real>& model, const World<Real>& world, int t, bool flying) {
  constexpr Real largest_turn = Real(0.05);
  constexpr Real long_flight = Real(0.25);  // [s]
  const TreeInfo<Real> tree = fetch(model.trees[t]);
  if (!tree.floats()) return false;
  const Real speed = norm(world.root(t).velocity.angular + Vec3<Real>::load(world.w() + tree.first_dof + 3));
  if (model.h * speed > largest_turn) return true;
  return flying && speed > still<Real> &&
         model.h * static_cast<Real>(world.flight(t, model.trees.size).age) > long_flight;
}

/// Whether a world has such a tree, in all lanes. It is `flying` if any of its trees is. Adds this step to
/// `euler_error`.
template <class Team, class Real>
DROVES_INLINE bool is_unresolved(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                 bool flying, Real& euler_error) {
  JointMotions<Real> motions;
  for_each(team, running ? model.joints : 0, [&](int j) { motions.include(model, world, j); });
  const Real undamped = team.largest(motions.undamped_turn);
  euler_error = smaller(euler_error + undamped * undamped, Real(1));
  bool found = motions.unresolved(model, world, euler_error);
  for_each(team, running ? model.trees.size : 0, [&](int t) { found |= root_is_unresolved(model, world, t, flying); });
  return team.any(found);
}

enum class Resolution {
  resolved,
  unresolved,
  stiff,  ///< it oscillates within a step, so that the Euler step's dv says little of its path
};

/// The same for one tree, by one lane.
template <class Real>
DROVES_INLINE Resolution resolution_of(const Model<Real>& model, const World<Real>& world, int t, Real euler_error) {
  const Coupling& tree = model.couplings[t];
  JointMotions<Real> motions;
  for (int j = 0; j < tree.joints; ++j) motions.include(model, world, tree.first_joint + j);
  if (motions.turn_before > Real(0.5) || motions.stiffness(model, world) > Real(0.2)) return Resolution::stiff;
  const bool unresolved =
      motions.unresolved(model, world, euler_error) || root_is_unresolved(model, world, t, /*flying=*/true);
  return unresolved ? Resolution::unresolved : Resolution::resolved;
}

}  // namespace droves::kernels
