#pragma once

#include "kernels/core/world.hpp"

// When collision detection makes a contact, and how it hands it on.
namespace droves::kernels {

/// Collision detection looks this many steps ahead. The half is added as other impulses may hurry a body.
template <class Real>
inline constexpr Real look_ahead = Real(1.5);

/// The least that a gap will be if it grows at `speed`.
template <class Real>
DROVES_INLINE Real gap_ahead(Real h, Real gap, Real speed) {
  return gap + look_ahead<Real> * h * smaller(speed, Real(0));
}

/// Whether to make a contact of it.
template <class Real>
DROVES_INLINE bool may_touch(const Model<Real>& model, Real gap, Real speed) {
  return gap_ahead(model.h, gap, speed) < model.contact_margin;
}

/// A contact that resists spinning or rolling has a second row for that.
template <class Real>
DROVES_INLINE int rows_for(const Surface<Real>& surface) {
  return surface.torsional_friction > 0 || surface.rolling_friction > 0 ? 2 : 1;
}

/// A contact with all but its id and its geometry. `spin` is as in Contact.
template <class Real>
DROVES_INLINE Contact<Real> contact_between(int body, int other_body, const Surface<Real>& surface, Vec3<Real> spin) {
  return {.id = {},
          .body = body,
          .other_body = other_body,
          .at = {.point = {},
                 .gap = 0,
                 .normal = {},
                 .friction = surface.friction,
                 .velocity = {},
                 .restitution = surface.restitution},
          .spin = spin,
          .torsional_friction = surface.torsional_friction,
          .rolling_friction = surface.rolling_friction};
}

/// Writes a contact to a team's list at `slot`, and advances that.
template <class Real>
DROVES_INLINE void list_contact(const World<Real>& world, Contact<Real> contact, int& slot) {
  world.contact(slot++) = contact;
  if (contact.torsional_friction <= 0 && contact.rolling_friction <= 0) return;
  contact.id = contact.id.spin();
  world.contact(slot++) = contact;
}

}  // namespace droves::kernels
