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

/// What collision detection found.
template <class Real>
struct Contact {
  RowId id;
  int body;
  int other_body;         ///< none for the ground
  Vec3<Real> point{};     ///< from the origin of `body`'s tree [m]
  Vec3<Real> normal{};    ///< unit, towards `body`
  Real gap = 0;           ///< negative if they overlap [m]
  Vec3<Real> velocity{};  ///< of `body` relative to the other, at the point, along `axes_along(normal)` [m/s]
  Surface<Real> surface;
  Vec3<Real> spin;           ///< the angular velocity of `body` relative to the other, in world axes [rad/s]
  Real falling = 1;          ///< the multiple of gravity with which `body` falls relative to the other
  Vec3<Real> other_shift{};  ///< from `point` to where the other body is pushed [m]
};

/// The least that a gap will be if it grows at `speed`. Half a step is added, as other impulses may hurry it.
template <class Real>
DROVES_INLINE Real gap_ahead(Real h, Real gap, Real speed) {
  return gap + Real(1.5) * h * smaller(speed, Real(0));
}

/// Whether to make a contact of it.
template <class Real>
DROVES_INLINE bool may_touch(const Model<Real>& model, Real gap, Real speed) {
  return gap_ahead(model.h, gap, speed) < model.contact_margin;
}

/// The speed of two steps' fall. Below it a contact counts as resting [m/s].
template <class Real>
DROVES_INLINE Real resting_speed(const Model<Real>& model, const World<Real>& world) {
  return 2 * model.h * norm(world.value(model.values.environment).gravity) + Real(1e-3);
}

/// A contact that resists spinning or rolling has a second row for that.
template <Tier tier, class Real>
DROVES_INLINE int rows_for(const Surface<Real>& surface) {
  return tier >= Tier::mesh && (surface.torsional_friction > 0 || surface.rolling_friction > 0) ? 2 : 1;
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

/// Returns how many it opened.
template <Tier tier, class Real>
DROVES_INLINE int open_contact_rows(const Model<Real>& model, const World<Real>& world, int slot,
                                    const Contact<Real>& contact) {
  const Real speed = contact.velocity.x;
  Real parting_speed = least_contact_speed(model, contact.gap);
  ContactPlace<Real> place{contact.point, {}, contact.normal, {0, 0}};
  place.overlap = excess_overlap(contact.gap);
  RowEvent event = place.overlap > 0 ? RowEvent::overlap : RowEvent::nothing;
  if (tier >= Tier::mesh && contact.surface.restitution > 0 && abs(speed) > resting_speed(model, world)) {
    // Newton's law cannot add energy if it holds for the contacts that are parting too (Moreau).
    const Real gap = larger(contact.gap, Real(0));
    const Real pull = -contact.falling * dot(world.value(model.values.environment).gravity, contact.normal);
    if (speed > 0) {
      parting_speed = smaller(parting_speed, -contact.surface.restitution * speed);
    } else if (gap < (pull * model.h - speed) * model.h) {
      const Bounce<Real> bounce = bounce_of(model.h, gap, speed, pull, contact.surface.restitution);
      parting_speed = bounce.speed;
      place.impact = bounce.impact;
      event = RowEvent::bounce;
    } else {
      parting_speed = -gap * model.inverse_h;  // a soft landing would take from the bounce to come
    }
  }
  Draft<Row<Real>> row = world.row(slot);
  row = {};
  row.core.kind = RowKind::contact;
  row.core.contact.bias = contact.velocity;
  row.core.contact.friction = contact.surface.friction;
  row.core.contact.bias.x -= parting_speed;
  row.core.impulse = contact.other_shift;  // until the row is built
  row.core.event = event;
  row.place = place;
  row.body = static_cast<std::int16_t>(contact.body);
  row.other_body = static_cast<std::int16_t>(contact.other_body);
  row.id = contact.id;
  world.row(slot) = row;
  if (rows_for<tier>(contact.surface) == 1) return 1;

  Row<Real> spin = row;
  spin.core.kind = RowKind::spin;
  spin.core.event = RowEvent::nothing;
  spin.core.spin = {axes_along(contact.normal) * contact.spin, contact.surface.rolling_friction, 0, 0,
                    contact.surface.torsional_friction};
  spin.id = contact.id.spin();
  world.row(slot + 1) = spin;
  return 2;
}

/// 1 / the largest eigenvalue of the tangents' block of A, or 0 if they do not yield.
template <class Real>
DROVES_INLINE Real tangent_mass_of(const Sym3<Real>& A, Real least_mobility) {
  const Real half_difference = (A.yy - A.zz) / 2;
  const Real mobility = (A.yy + A.zz) / 2 + sqrt(half_difference * half_difference + A.yz * A.yz);
  return mobility > least_mobility ? 1 / mobility : 0;
}

/// An impulse without its parts along the directions that have no mass.
template <class Real>
DROVES_INLINE Vec3<Real> where_yielding(Vec3<Real> impulse, Real normal_mass, Real tangent_mass) {
  return {normal_mass > 0 ? impulse.x : 0, tangent_mass > 0 ? impulse.y : 0, tangent_mass > 0 ? impulse.z : 0};
}

/// Completes an opened row from what `build_rows` found, the contact's axes, and what the last step left.
template <class Real>
DROVES_INLINE void complete_contact_row(const Model<Real>& model, const Response<Real>& response,
                                        const Mat3<Real>& axes, const WarmStart<Real>& warm, Real least_mobility,
                                        Real allowance, Row<Real>& row) {
  ContactTerms<Real>& terms = row.core.contact;
  const Sym3<Real>& A = response.A;
  // A contact that sticks is drawn back to its anchor, so what the sweeps leave undone does not add up to creep.
  const Real pull = anchor_share<Real> * model.inverse_h;
  terms.bias = terms.bias + response.offset + Vec3<Real>{0, pull * warm.slip[0], pull * warm.slip[1]};
  row.place.slip[0] = warm.slip[0];
  row.place.slip[1] = warm.slip[1];

  const bool yields = A.xx > least_mobility;
  // While it slides, friction grows with the normal impulse and may push along the normal too, as under a bent leg. A
  // full step would then overshoot, and the sweeps would swing between two impulses for ever.
  const Real sliding_mobility = A.xx + smaller(terms.friction, Real(2)) * sqrt(A.xy * A.xy + A.xz * A.xz);
  terms.normal_mass = yields ? 1 / larger(A.xx, sliding_mobility * Real(2.0 / 3)) : 0;
  terms.tangent_mass = tangent_mass_of(A, least_mobility);
  terms.coupling[0] = A.xy;
  terms.coupling[1] = A.xz;
  row.core.impulse = yields ? where_yielding(axes * warm.impulse, terms.normal_mass, terms.tangent_mass) : Vec3<Real>{};
  if (row.core.event != RowEvent::overlap) return;
  const Real recovery = recovery_speed(model, row.place.overlap, row.core.impulse.x * A.xx, allowance);
  terms.bias.x -= recovery;
  if (recovery > 0 || !yields) row.core.event = RowEvent::nothing;
}

/// The share of (x, y) that lies within a disc about the origin.
template <class Real>
DROVES_INLINE Real share_within(Real radius, Real x, Real y) {
  const Real square = x * x + (y * y + Real(1e-30));
#ifndef __CUDA_ARCH__
  // A CPU guesses the branch, and then need not wait for a root and a division.
  if (square <= radius * radius) return 1;
  return radius == 0 ? 0 : radius / sqrt(square);
#else
  return smaller(radius * inverse_sqrt(square), Real(1));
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
DROVES_INLINE void move_anchor(const Model<Real>& model, Vec3<Real> change, Row<Real>& row) {
  const Vec3<Real> impulse = row.core.impulse;
  const Real hold = row.core.contact.friction * impulse.x;
  const bool sticks = impulse.y * impulse.y + impulse.z * impulse.z < Real(0.9999) * hold * hold;
  // The bias holds the anchor's pull, which is no motion.
  const Vec3<Real> velocity = row.core.contact.bias + change;
  const Real left = 1 - anchor_share<Real>;
  row.place.slip[0] = sticks ? left * row.place.slip[0] + model.h * velocity.y : 0;
  row.place.slip[1] = sticks ? left * row.place.slip[1] + model.h * velocity.z : 0;
}

}  // namespace droves::kernels
