#pragma once

#include "kernels/collision/surface.hpp"
#include "kernels/solver/contact_row.hpp"

namespace droves::kernels {

/// The contact of two spheres in different trees, however far apart they are.
template <class Real>
DROVES_INLINE Contact<Real> sphere_contact(const Model<Real>& model, const World<Real>& world, ShapePair pair) {
  const ShapeInfo a = model.shapes[pair.a];
  const ShapeInfo b = model.shapes[pair.b];
  const ShapeGeometry<Real>& sphere_a = world.value(model.values.geometry, pair.a);
  const ShapeGeometry<Real>& sphere_b = world.value(model.values.geometry, pair.b);
  const BodyMotion<Real>& motion_a = world.body(a.body).motion;
  const BodyMotion<Real>& motion_b = world.body(b.body).motion;

  // Points are taken from the origin of a's tree.
  const Vec3<Real> origin_b = world.root(b.tree).X_WB.position - world.root(a.tree).X_WB.position;
  const Vec3<Real> centre_a = motion_a.pose * sphere_a.X_BS.position;
  const Vec3<Real> apart = centre_a - (origin_b + motion_b.pose * sphere_b.X_BS.position);
  const Real distance = norm(apart);
  const Vec3<Real> normal = distance > Real(1e-9) ? apart * (1 / distance) : Vec3<Real>{0, 0, 1};
  const Real gap = distance - sphere_a.radius - sphere_b.radius;

  // Both are pushed at one point, which keeps their angular momentum.
  const Vec3<Real> point = centre_a - normal * (sphere_a.radius + gap / 2);
  const Vec3<Real> velocity = (world.root(a.tree).velocity.linear - world.root(b.tree).velocity.linear) +
                              (at_point(motion_a.velocity, point) - at_point(motion_b.velocity, point - origin_b));
  return {.id = RowId::of_contact(pair.a, pair.b, 0),
          .body = a.body,
          .other_body = b.body,
          .point = point,
          .normal = normal,
          .gap = gap,
          .velocity = axes_along(normal) * velocity,
          .surface = combine(sphere_a.surface, sphere_b.surface, model.friction_combine)};
}

/// Reads the bodies' motions, and opens a row for each pair of spheres that are near. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_spheres(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                   int& rows) {
  for_each_together(team, model.pairs.size, model.pairs.size, [&](int i, bool mine) {
    const Contact<Real> contact = sphere_contact(model, world, model.pairs[mine ? i : 0]);
    const bool near = mine && running && may_touch(model, contact.gap, contact.velocity.x);
    const int slot = team.claim_if(near, rows);
    if (near) open_contact_row(model, world, slot, contact);
  });
}

}  // namespace droves::kernels
