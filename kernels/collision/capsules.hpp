#pragma once

#include "kernels/collision/contact.hpp"
#include "kernels/collision/narrow.hpp"

// Capsules against each other, in closed form.
namespace droves::kernels {

/// The nearest points of two segments, each from its segment's middle.
template <class Real>
struct SegmentGap {
  Vec3<Real> on_a;
  Vec3<Real> away;  ///< from B's nearest point to A's
};

/// A segment is its middle + t half, for t in [-1, 1]. `between` goes from B's middle to A's.
template <class Real>
DROVES_INLINE SegmentGap<Real> segment_gap(Vec3<Real> between, Vec3<Real> half_a, Vec3<Real> half_b) {
  const Real tiny = Real(1e-20);
  const Vec3<Real> across = cross(half_a, half_b);
  const auto on_segment = [](Real t) { return clamp(t, Real(-1), Real(1)); };
  const auto nearest_to = [&](Vec3<Real> point, Vec3<Real> half) {
    return half * on_segment(quick_quotient(dot(point, half), dot(half, half) + tiny));
  };
  const Real on_line = on_segment(quick_quotient(dot(cross(half_b, between), across), dot(across, across) + tiny));
  const Vec3<Real> on_b = nearest_to(between + half_a * on_line, half_b);
  const Vec3<Real> on_a = nearest_to(on_b - between, half_a);
  return {on_a, between + on_a - on_b};
}

/// A capsule that holds a shape or a body throughout a step, with half the margin for contacts.
template <class Real>
struct alignas(record_alignment<Real>) SweptCapsule {
  Vec3<Real> centre;
  Real reach;  ///< from its centre
  Vec3<Real> half;
  Real radius;
};

/// For one that is fixed to a body. `velocity` is relative to any frame that its partners' is relative to as well.
template <class Real>
DROVES_INLINE SweptCapsule<Real> swept_capsule(const ConstantsFor<Real>& model, const Pose<Real>& pose,
                                               const Spatial<Real>& velocity, Vec3<Real> from, Vec3<Real> to,
                                               Real radius) {
  const Vec3<Real> centre = pose * ((from + to) * Real(0.5));
  const Vec3<Real> half = rotate(pose.rotation, (to - from) * Real(0.5));
  const Vec3<Real> travel = at_point(velocity, centre) * (look_ahead<Real> / 2 * model.h);
  const Real length = norm(half);
  const Real turning = look_ahead<Real> * model.h * norm(velocity.angular) * (length + larger(radius, Real(0)));
  const Real grown = radius + norm(travel) + turning + model.contact_margin / 2;
  return {centre + travel, grown + length, half, grown};
}

/// Whether one, given in the world, may touch the terrain.
template <class Real>
DROVES_INLINE bool may_reach(const Terrain<Real>& terrain, const SweptCapsule<Real>& swept) {
  const auto [x, y, z] = swept.centre;
  const Vec3<Real> extent{abs(swept.half.x) + swept.radius, abs(swept.half.y) + swept.radius,
                          abs(swept.half.z) + swept.radius};
  return z - extent.z < terrain.peak_over(terrain.column_at(x - extent.x), terrain.row_at(y - extent.y),
                                          terrain.column_at(x + extent.x), terrain.row_at(y + extent.y));
}

template <class Real>
DROVES_INLINE MaskOf<Real> balls_overlap(const SweptCapsule<Real>& a, const SweptCapsule<Real>& b) {
  const Real reach = a.reach + b.reach;
  return dot(a.centre - b.centre, a.centre - b.centre) < reach * reach;
}

template <class Real>
DROVES_INLINE MaskOf<Real> capsules_overlap(const SweptCapsule<Real>& a, const SweptCapsule<Real>& b) {
  const Vec3<Real> away = segment_gap(a.centre - b.centre, a.half, b.half).away;
  return dot(away, away) < (a.radius + b.radius) * (a.radius + b.radius);
}

/// What `narrow_phase` finds for two capsules, or a capsule and a sphere, that touch in one point at most. Returns
/// false if they are other solids, lie along each other, are sunk to their cores, or are so fast that they may pass by.
template <class Real>
DROVES_INLINE bool collide_capsules(const Convex<Real>& a, const Convex<Real>& b, const Approach<Real>& approach,
                                    ContactPatch<Real>& patch) {
  if (!a.is_capsule() || !b.is_capsule()) return false;
  const Vec3<Real> half_a = a.R * a.half_sizes;
  const Vec3<Real> half_b = b.R * b.half_sizes;
  const Real radii = a.radius + b.radius;
  const SegmentGap<Real> nearest = segment_gap(a.centre - b.centre, half_a, half_b);
  const Real distance = norm(nearest.away);
  if (distance < Real(1e-4)) return false;
  const Vec3<Real> normal = nearest.away * (1 / distance);
  const Real closing = larger(-dot(approach.drift, normal), Real(0));
  if (distance >= radii + approach.margin + closing) return true;

  const auto lies_across = [&](Vec3<Real> half) { return abs(dot(half, normal)) < Real(0.95) * norm(half); };
  if (lies_across(half_a) && lies_across(half_b) &&
      abs(dot(cross(half_a, half_b), normal)) < Real(0.05) * norm(half_a) * norm(half_b))
    return false;
  if (norm(approach.drift) > approach.margin) {
    // Their distance is convex in time, so it stays above its tangent; one that may close is looked at where it would.
    const Real reach = radii + approach.rotation_margin + Real(5e-4);
    if (distance - closing > reach) return true;
    const Real when = smaller(larger(distance - radii, Real(0)) / (closing + Real(1e-20)), Real(1));
    if (norm(segment_gap(a.centre - b.centre + approach.drift * when, half_a, half_b).away) > reach) return false;
  }
  // The search would add a contact for the middle of the smaller, so that a hit cannot tip it through the other.
  const Real behind = abs(dot(a.reach() <= b.reach() ? half_a : half_b, normal));
  if (behind > Real(1e-3) && closing > behind) return false;

  patch.axes = axes_along(normal);
  patch.manifold = {boundless<Real>, 1, 0};
  patch.manifold.offer({patch.axes * (a.centre + nearest.on_a), distance});
  patch.features = 1;
  patch.radius_a = a.radius;
  patch.radii = radii;
  return true;
}

}  // namespace droves::kernels
