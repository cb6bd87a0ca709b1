#pragma once

#include "kernels/core/world.hpp"
#include "kernels/solver/gap.hpp"

// A contact's row: hard, with friction on the round Coulomb cone.
namespace droves::kernels {

/// The share of a sticking contact's slip that one step takes back. A harder pull keeps a body with more contacts than
/// it needs rocking, as the sweeps lag behind it.
template <class Real>
inline constexpr Real anchor_share = Real(0.05);

/// The length of the part along a contact's tangents.
template <class Real>
DROVES_INLINE Real tangential(Vec3<Real> v) {
  return sqrt(v.y * v.y + v.z * v.z);
}

/// The speed of two steps' fall. Below it a contact counts as resting [m/s].
template <class Real>
DROVES_INLINE Real resting_speed(const ConstantsFor<Real>& model, Vec3<Real> gravity) {
  return 2 * model.h * norm(gravity) + Real(1e-3);
}

template <class Real>
struct Bounce {
  Real speed;   ///< along the normal, after the step [m/s]
  Real impact;  ///< as in ContactPlace
};

/// Newton's law at the moment of the hit, for a contact that closes its gap in this step while gravity closes it with
/// `pull`. The velocities of semi-implicit Euler lag the positions by half a step, so the true ones are h pull / 2
/// lower.
template <class Real>
DROVES_INLINE Bounce<Real> bounce_of(Real h, Real gap, Real speed, Real pull, Real restitution) {
  const Real closing = pull * h / 2 - speed;
  const Real hitting = sqrt(larger(closing * closing + 2 * pull * gap, Real(0)));
  const Real after = larger(h - 2 * gap / (closing + hitting), Real(0));
  const Real rebound = larger(restitution * hitting - pull * (after - h / 2), Real(0));
  const Real end_gap = larger(after * (restitution * hitting - pull * after / 2), Real(0));
  return {rebound, (h * rebound + gap - end_gap) / (h * (rebound - speed))};
}

/// What a contact may do along its normal in a step.
template <class Real>
struct Landing {
  Real parting_speed;  ///< the least, after the step [m/s]
  Real impact;         ///< as in ContactPlace; boundless if it does not bounce
  Real overlap;        ///< beyond what is allowed; 0 if it bounces [m]
};

/// Its first body falls with `falling` times gravity, relative to the other.
template <class Real>
DROVES_INLINE Landing<Real> landing_of(const ConstantsFor<Real>& model, const ContactPoint<Real>& at,
                                       Vec3<Real> gravity, Real falling) {
  const Landing<Real> dull{least_contact_speed(model, at.gap), boundless<Real>, excess_overlap(at.gap)};
  if (!model.bouncy) [[likely]]
    return dull;
  const Real speed = at.velocity.x;
  const MaskOf<Real> lively = at.restitution > 0 && abs(speed) > resting_speed(model, gravity);
  if (!anywhere(lively)) return dull;

  const Real gap = larger(at.gap, Real(0));
  const Real pull = -falling * dot(gravity, at.normal);
  const Bounce<Real> bounce = bounce_of<Real>(model.h, gap, speed, pull, at.restitution);
  const MaskOf<Real> hits = lively && speed < 0 && gap < (pull * model.h - speed) * model.h;
  // Newton's law cannot add energy if it holds for the contacts that are parting too (Moreau). Of one that is closing,
  // a soft landing would take from the bounce to come.
  const Real before_hit =
      choose(speed > 0, smaller(dull.parting_speed, -at.restitution * speed), -gap * model.inverse_h);
  return choose(hits, Landing<Real>{bounce.speed, bounce.impact, 0},
                Landing<Real>{choose(lively, before_hit, dull.parting_speed), dull.impact, dull.overlap});
}

/// 1 / the largest eigenvalue of the tangents' block of A, or 0 if they do not yield.
template <class Real>
DROVES_INLINE Real tangent_mass_of(const Sym3<Real>& A, Real least_mobility) {
  const Real half_difference = (A.yy - A.zz) / 2;
  const Real mobility = (A.yy + A.zz) / 2 + sqrt(half_difference * half_difference + A.yz * A.yz);
  return choose(mobility > least_mobility, 1 / mobility, Real(0));
}

/// An impulse without its parts along the directions that have no mass.
template <class Real>
DROVES_INLINE Vec3<Real> where_yielding(Vec3<Real> impulse, Real normal_mass, Real tangent_mass) {
  return {choose(normal_mass > 0, impulse.x, Real(0)), choose(tangent_mass > 0, impulse.y, Real(0)),
          choose(tangent_mass > 0, impulse.z, Real(0))};
}

/// The terms of a row with the response A = Y^T Y. `velocity` is relative to what the contact may do, and `slip` is
/// what the last step left.
template <class Real>
DROVES_INLINE ContactTerms<Real> contact_terms(const ConstantsFor<Real>& model, Vec3<Real> velocity, Real friction,
                                               const Real* slip, const Sym3<Real>& A, Real least_mobility) {
  // A contact that sticks is drawn back to its anchor, so what the sweeps leave undone does not add up to creep.
  const Real pull = anchor_share<Real> * model.inverse_h;
  // While it slides, friction grows with the normal impulse and may push along the normal too, as under a bent leg. A
  // full step would then overshoot, and the sweeps would swing between two impulses for ever.
  const Real sliding_mobility = A.xx + smaller(friction, Real(2)) * sqrt(A.xy * A.xy + A.xz * A.xz);
  return {.bias = {velocity.x, velocity.y + pull * slip[0], velocity.z + pull * slip[1]},
          .friction = friction,
          .normal_mass = choose(A.xx > least_mobility, 1 / larger(A.xx, sliding_mobility * Real(2.0 / 3)), Real(0)),
          .tangent_mass = tangent_mass_of(A, least_mobility),
          .coupling = {A.xy, A.xz}};
}

/// The impulse that the sweeps start from, given the last step's along the contact's axes.
template <class Real>
DROVES_INLINE Vec3<Real> first_impulse(const ContactTerms<Real>& terms, Vec3<Real> last) {
  return where_yielding(last, terms.normal_mass, smaller(terms.normal_mass, terms.tangent_mass));
}

/// Lets a contact leave its overlap through its velocity, if it may (see `recovery_speed`). Returns what is left to be
/// pushed out.
template <class Real>
DROVES_INLINE Real recover(const ConstantsFor<Real>& model, Real overlap, Real last_push, Real allowance,
                           ContactTerms<Real>& terms) {
  const Real recovery = recovery_speed(model, overlap, last_push, allowance);
  terms.bias.x -= recovery;
  return choose(recovery > 0 || terms.normal_mass == 0, Real(0), overlap);
}

/// The share of (x, y) that lies within a disc about the origin.
template <class Real>
DROVES_INLINE Real share_within(Real radius, Real x, Real y) {
  const Real square = x * x + (y * y + Real(1e-30));
#ifdef __CUDA_ARCH__
  return smaller(radius * inverse_sqrt(square), Real(1));
#else
  // A CPU guesses the branch, and then need not wait for a root and a division.
  if constexpr (std::is_floating_point_v<Real>) {
    if (square <= radius * radius) return 1;
  }
  return smaller(radius / sqrt(square), Real(1));
#endif
}

/// The impulse after one relaxation, given the change of velocity so far. The normal is solved first; the tangents
/// then step against the sliding that remains, and are drawn into the disc that friction allows. Both tangents take the
/// same step, so at a fixed point friction is exactly opposite to the sliding.
template <class Real>
DROVES_INLINE Vec3<Real> relax_contact(const ContactTerms<Real>& terms, Vec3<Real> impulse, Vec3<Real> change) {
  const Vec3<Real> velocity = terms.bias + change;
  const Real normal = larger(impulse.x - velocity.x * terms.normal_mass, Real(0));
  const Real added = normal - impulse.x;
  const Real first = impulse.y - (velocity.y + terms.coupling[0] * added) * terms.tangent_mass;
  const Real second = impulse.z - (velocity.z + terms.coupling[1] * added) * terms.tangent_mass;
  const Real kept = share_within(terms.friction * normal, first, second);
  return {normal, unfused_product(first, kept), unfused_product(second, kept)};
}

/// Adds this step's slip to a contact that sticks; one that slides takes its anchor along.
template <class Real>
DROVES_INLINE void move_anchor(const ConstantsFor<Real>& model, const ContactTerms<Real>& terms, Vec3<Real> impulse,
                               Vec3<Real> change, Real* slip) {
  const Real hold = terms.friction * impulse.x;
  const MaskOf<Real> sticks = impulse.y * impulse.y + impulse.z * impulse.z < Real(0.9999) * hold * hold;
  // The bias holds the anchor's pull, which is no motion.
  const Vec3<Real> velocity = terms.bias + change;
  const Real left = 1 - anchor_share<Real>;
  slip[0] = choose(sticks, left * slip[0] + model.h * velocity.y, Real(0));
  slip[1] = choose(sticks, left * slip[1] + model.h * velocity.z, Real(0));
}

}  // namespace droves::kernels
