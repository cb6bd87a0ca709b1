#pragma once

#include "kernels/collision/surface.hpp"
#include "kernels/solver/contact_row.hpp"

namespace droves::kernels {

/// When in the step to take the normal between two balls. If they miss each other, it is when they are nearest, as the
/// tangent plane of any other moment would be a wall in their way. If they bounce, it is when they hit.
template <class Real>
DROVES_INLINE Real telling_moment(Vec3<Real> apart, Vec3<Real> velocity, Real radii, Real h, bool bounces) {
  const Real approach = -dot(apart, velocity);
  const Real clearance = dot(apart, apart) - radii * radii;
  if (approach <= 0 || clearance <= 0) return 0;
  const Real nearest = smaller(approach / dot(velocity, velocity), h);
  if (norm(apart + velocity * nearest) > radii) return nearest;
  const Real discriminant = larger(approach * approach - dot(velocity, velocity) * clearance, Real(0));
  return bounces ? clearance / (approach + sqrt(discriminant)) : 0;
}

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
  const Vec3<Real> centre_b = motion_b.pose * sphere_b.X_BS.position;
  const Vec3<Real> root_velocity = world.root(a.tree).velocity.linear - world.root(b.tree).velocity.linear;
  const auto relative_velocity = [&](Vec3<Real> on_a, Vec3<Real> on_b) {
    return root_velocity + (at_point(motion_a.velocity, on_a) - at_point(motion_b.velocity, on_b));
  };
  const Surface<Real> surface = combine(sphere_a.surface, sphere_b.surface, model.friction_combine);
  const Real radii = sphere_a.radius + sphere_b.radius;
  const Vec3<Real> now = centre_a - (origin_b + centre_b);
  const Vec3<Real> drift = relative_velocity(centre_a, centre_b);
  const Vec3<Real> shift = drift * telling_moment(now, drift, radii, model.h, surface.restitution > 0);
  const Real distance = norm(now + shift);
  const Vec3<Real> normal = distance > Real(1e-9) ? (now + shift) * (1 / distance) : Vec3<Real>{0, 0, 1};
  const Real gap = dot(normal, now) - radii;

  // Both are pushed at what is one point at that moment, which keeps their angular momentum.
  const Vec3<Real> point = centre_a - normal * (sphere_a.radius + (distance - radii) / 2);
  const Vec3<Real> velocity = relative_velocity(point, point + shift - origin_b);
  return {.id = RowId::of_contact(pair.a, pair.b, 0),
          .body = a.body,
          .other_body = b.body,
          .point = point,
          .normal = normal,
          .gap = gap,
          .velocity = axes_along(normal) * velocity,
          .surface = surface,
          .other_shift = shift};
}

/// Reads the bodies' motions, and opens a row for each pair of spheres that are near. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_spheres(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                   int& rows) {
  for_each_together(team, model.pairs.size, model.pairs.size, [&](int i, bool mine) {
    const Contact<Real> contact = sphere_contact(model, world, model.pairs[mine ? i : 0]);
    const bool near = mine && running && may_touch(model, contact.gap, contact.velocity.x);
    const int slot = team.claim_if(near, rows);
    if (near) open_contact_row<Tier::full>(model, world, slot, contact);
  });
}

}  // namespace droves::kernels
