#pragma once

#include "kernels/collision/contact.hpp"
#include "kernels/collision/narrow.hpp"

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

/// Also sets where the second is pushed: at what is one point with the first at that moment, which keeps their angular
/// momentum. `drift` is the velocity of a's centre against b's.
template <class Real>
DROVES_INLINE ContactPatch<Real> collide_spheres(const Model<Real>& model, const Convex<Real>& a, const Convex<Real>& b,
                                                 Vec3<Real> drift, Contact<Real>& contact) {
  const Real radii = a.radius + b.radius;
  const Vec3<Real> now = a.centre - b.centre;
  contact.other_shift = drift * telling_moment(now, drift, radii, model.h, contact.at.restitution > 0);
  const Vec3<Real> then = now + contact.other_shift;
  const Real distance = norm(then);
  const Mat3<Real> axes = axes_along(distance > Real(1e-9) ? then * (1 / distance) : Vec3<Real>{0, 0, 1});
  const Real gap = dot(axes.x, now);
  Manifold<Real> manifold(boundless<Real>, 1, 0);
  manifold.offer({axes * a.centre + Vec3<Real>{(gap - distance) / 2, 0, 0}, gap});
  return {axes, manifold, 1, a.radius, radii};
}

}  // namespace droves::kernels
