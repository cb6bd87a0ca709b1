#pragma once

#include "kernels/solver/contact_row.hpp"

// How exactly rows are solved. A residual is the largest change of velocity that relaxing one row would still make, and
// what is small depends on how fast things move there.
namespace droves::kernels {

/// An angular speed times this is a speed that is small beside those of a turning limb or body [m].
template <class Real>
inline constexpr Real typical_lever = Real(0.04);

/// The residual that is small beside a limb's own motion [m/s].
template <class Real>
DROVES_INLINE Real limb_allowance(Real joint_speed) {
  return smaller(typical_lever<Real> * joint_speed, Real(0.1));
}

/// What goes on at some rows.
template <class Real>
struct Activity {
  Real hit_speed = 0;      ///< the fastest that a contact or a limit was closing, beyond what it allows [m/s or rad/s]
  Real sliding_speed = 0;  ///< the fastest of any contact [m/s]
  Real joint_speed = 0;    ///< the fastest of any joint that moves a row [rad/s]
  ScalarOf<Real> stacked_rows = 0;  ///< those between two trees that can move
  bool limbs_only = true;           ///< every row is within one jointed tree, or between one and what cannot move

  /// Of an opened row, as far as its bodies tell.
  static DROVES_INLINE Activity of_bodies(const Model<Real>& model, const World<Real>& world, const Row<Real>& row) {
    const int tree = model.bodies[row.body].tree;
    const bool stacked = joins_moving_trees(model, row);
    const auto path_speed = [&](int body) {
      Real speed = 0;
      DROVES_DO_NOT_UNROLL
      for (; !model.is_root(body); body = model.bodies[body].parent)
        speed = larger(speed, abs(world.joint(body).velocity));
      return speed;
    };
    const Real other = row.other_body != none ? path_speed(row.other_body) : 0;
    return {0, 0, larger(path_speed(row.body), other), Real(stacked), !stacked && !model.trees[tree].lone()};
  }

  DROVES_INLINE void include_speeds(const ContactTerms<Real>& terms) {
    hit_speed = larger(hit_speed, -terms.bias.x);
    sliding_speed = larger(sliding_speed, tangential(terms.bias));
  }
  DROVES_INLINE void include_speeds(const JointTerms<Real>& terms, const JointRange<Real>& range) {
    hit_speed = larger(hit_speed, larger(range.lowest - terms.velocity, terms.velocity - range.highest));
  }
  /// For a built row.
  DROVES_INLINE void include_speeds(const Row<Real>& row) {
    if (row.core.kind == RowKind::contact) include_speeds(row.core.contact);
    if (row.core.kind == RowKind::joint) include_speeds(row.core.joint, row.range);
  }

  /// How fast one row may part through its velocity, to leave an overlap that its own motion has made. If nothing was
  /// `pushing` in the last step, a body on the ground was put there, and has no such allowance [m/s or rad/s].
  [[nodiscard]] DROVES_INLINE Real parting_allowance(const Model<Real>& model, const World<Real>& world,
                                                     const Row<Real>& row, bool pushing) const {
    if (limbs_only || stacked_rows == 0) return limbs_only && pushing ? limb_allowance(joint_speed) : 0;
    // Between two moving trees only an impulse keeps their angular momentum.
    const auto spin = [&](int body) { return world.root(model.bodies[body].tree).velocity.angular; };
    return smaller(typical_lever<Real> * norm(spin(row.body) - spin(row.other_body)), Real(1));
  }

  DROVES_INLINE void include(const Activity& other) {
    *this = {larger(hit_speed, other.hit_speed), larger(sliding_speed, other.sliding_speed),
             larger(joint_speed, other.joint_speed), stacked_rows + other.stacked_rows, limbs_only && other.limbs_only};
  }

  template <class Team>
  [[nodiscard]] DROVES_INLINE Activity of_all_lanes(Team team) const {
    return {team.largest(hit_speed), team.largest(sliding_speed), team.largest(joint_speed),
            ScalarOf<Real>(team.sum(stacked_rows)), !team.any(!limbs_only)};
  }

  /// The residual that needs no second stage [m/s or rad/s].
  [[nodiscard]] DROVES_INLINE Real tolerance() const {
    const Real small = least_residual + of_motion();
    return limbs_only ? larger(small, larger(limb_allowance(joint_speed), Real(0.02) * hit_speed)) : small;
  }
  /// The residual that is not worth another sweep [m/s or rad/s].
  [[nodiscard]] DROVES_INLINE Real aim() const {
    return least_residual + of_motion() * Real(limbs_only ? 1.0 / 20 : 1.0 / 500);
  }

 private:
  static constexpr auto least_residual = ScalarOf<Real>(5e-6);  ///< a little above the rounding of f32

  [[nodiscard]] DROVES_INLINE Real of_motion() const {
    // The errors of a stack's contacts add up, and each tilts all that is above it.
    const ScalarOf<Real> height = stacked_rows / 8;
    return (Real(2e-4) + Real(3e-3) * joint_speed) / (1 + height * height) +
           Real(0.01) * larger(hit_speed, sliding_speed);
  }
};

}  // namespace droves::kernels
