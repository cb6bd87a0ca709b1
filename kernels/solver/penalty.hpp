#pragma once

#include "kernels/solver/relax.hpp"

// The penalties of ADMM. One is a mass that follows the load which its row bears: large where the row holds, and half
// the row's own mass where it is open.
namespace droves::kernels {

template <class Real>
struct Penalty {
  Real normal, tangent;

  DROVES_INLINE Vec3<Real> operator*(Vec3<Real> velocity) const {
    return {normal * velocity.x, tangent * velocity.y, tangent * velocity.z};
  }
  /// A penalty that fell at once would let go of a load that the next iterations still need it to hold.
  [[nodiscard]] DROVES_INLINE Penalty near(Penalty before) const {
    const auto limit = [](Real mass, Real was) { return clamp(mass, was / 4, was * 100); };
    return {limit(normal, before.normal), limit(tangent, before.tangent)};
  }
  [[nodiscard]] DROVES_INLINE bool is_far_from(Penalty other) const {
    const auto far = [](Real a, Real b) { return larger(a, b) > 4 * smaller(a, b); };
    return far(normal, other.normal) || far(tangent, other.tangent);
  }
  /// The largest velocity that these masses get from an impulse.
  [[nodiscard]] DROVES_INLINE Real speed_of(Vec3<Real> impulse) const {
    return speed_of_contact_step(normal, tangent, where_yielding(impulse, normal, tangent));
  }
};

template <class Real>
DROVES_INLINE Real penalty_for(Real own_mass, Real wanted) {
  // Beyond this many times its own mass, the matrix would lose its identity to rounding.
  constexpr Real most = std::is_same_v<Real, float> ? Real(2e5) : Real(1e8);
  return clamp(wanted, own_mass / 2, most * own_mass);
}

/// The penalty for a load that is borne at some speed.
template <class Real>
struct LoadOver {
  Real holding_speed;  ///< a row that is slower than this counts as that fast [m/s or rad/s]

  /// A stiffer penalty holds better, but is slower to find that a row should let go.
  static DROVES_INLINE LoadOver for_tolerance(Real tolerance) { return {larger(Real(1e-3), 4 * tolerance)}; }

  DROVES_INLINE Real operator()(Real load, Real speed) const { return load / larger(holding_speed, speed); }
};

template <class Real>
DROVES_INLINE Penalty<Real> joint_penalty(const JointTerms<Real>& terms, const JointRange<Real>& range,
                                          Vec3<Real> impulse, Real change, LoadOver<Real> load_over) {
  const Real velocity = terms.velocity + change;
  // A drive within its bounds is a damper with its gain.
  Real drive =
      abs(impulse.x) < Real(0.999) * terms.effort ? smaller(terms.drive_gain, load_over(terms.effort, Real(0))) : 0;
  if (is_held_at_velocity_limit(terms, range, impulse.x, velocity)) drive = load_over(abs(impulse.x), Real(0));
  return {
      penalty_for(terms.inertia, drive + load_over(abs(impulse.y), abs(velocity)) + load_over(abs(impulse.z), Real(0))),
      0};
}

/// For a row with this impulse, whose velocity has changed by `change`. `greatest_load` is that of any contact between
/// its two bodies.
template <class Real>
DROVES_INLINE Penalty<Real> penalty_of(const RowCore<Real>& core, const JointRange<Real>& range, Vec3<Real> impulse,
                                       Vec3<Real> change, Real greatest_load, LoadOver<Real> load_over) {
  if (core.kind == RowKind::joint) return joint_penalty(core.joint, range, impulse, change.x, load_over);
  if (core.kind == RowKind::spin) {
    const Vec3<Real> spin = core.spin.bias + change;
    return {penalty_for(core.spin.normal_inertia, load_over(abs(impulse.x), abs(spin.x))),
            penalty_for(core.spin.tangent_inertia, load_over(tangential(impulse), tangential(spin)))};
  }
  const ContactTerms<Real>& terms = core.contact;
  const Vec3<Real> velocity = terms.bias + change;
  // A contact that slides has a soft normal too, or its load and its friction would chase each other for ever.
  const Real speed = larger(velocity.x, terms.friction * tangential(velocity));
  // Those that hold are equally stiff, so that a growing load spreads over them as it would on real bodies. All at one
  // end of a pinched rod, it would let the rod swing.
  const Real load = impulse.x > 0 && speed < load_over.holding_speed ? larger(impulse.x, greatest_load) : impulse.x;
  return {penalty_for(terms.normal_mass, load_over(load, speed)),
          penalty_for(terms.tangent_mass, load_over(terms.friction * impulse.x, Real(0.7) * tangential(velocity)))};
}

/// The impulse of row i after a relaxation in which its mass is the penalty.
template <class Real>
DROVES_INLINE Vec3<Real> relax_with_penalty(const World<Real>& world, int i, RowCore<Real> core, Vec3<Real> change,
                                            Penalty<Real> D) {
  if (core.kind == RowKind::joint) {
    JointRange<Real> range = world.row(i).range;
    set_mobility(D.normal > 0 ? 1 / D.normal : 0, core.joint, range);
    return relax_joint(core.joint, range, core.impulse, change.x);
  }
  if (core.kind == RowKind::spin) {
    core.spin.normal_inertia = D.normal;
    core.spin.tangent_inertia = D.tangent;
    return relax_spin(core.spin, world.row(i - 1).core.impulse.x, core.impulse, change);
  }
  return relax_contact<Real>({core.contact.bias, core.contact.friction, D.normal, D.tangent, {0, 0}}, core.impulse,
                             change);
}

}  // namespace droves::kernels
