#pragma once

#include "kernels/core/shape.hpp"

// Rays against solids. A ray that starts inside one hits it at once.
namespace droves::kernels {

template <class Real>
struct Ray {
  Vec3<Real> origin;
  Vec3<Real> direction;  ///< distances are in units of its length

  [[nodiscard]] DROVES_INLINE Vec3<Real> at(Real distance) const { return origin + direction * distance; }
  /// The same ray in the frame B, if it is in A.
  [[nodiscard]] DROVES_INLINE Ray seen_from(const Pose<Real>& X_AB) const {
    const Quat<Real> R_BA = conjugate(X_AB.rotation);
    return {rotate(R_BA, origin - X_AB.position), rotate(R_BA, direction)};
  }
};

/// The part of a ray that lies within a convex solid, narrowed by one of its bounds after the other.
template <class Real>
struct Stretch {
  Real enter, leave;

  [[nodiscard]] DROVES_INLINE bool empty() const { return enter > leave; }
  [[nodiscard]] DROVES_INLINE Real hit_or(Real miss) const { return empty() ? miss : enter; }

  /// Keeps the distances t with rate * t <= room.
  DROVES_INLINE void keep_below(Real rate, Real room) {
    const Real parallel = room < 0 ? -1 : leave;
    const Real crossing = rate == 0 ? parallel : room / rate;
    leave = rate < 0 ? leave : smaller(leave, crossing);
    enter = rate < 0 ? larger(enter, crossing) : enter;
  }

  /// Keeps those with |start + rate * t| <= half.
  DROVES_INLINE void keep_between(Real start, Real rate, Real half) {
    keep_below(rate, half - start);
    keep_below(-rate, half + start);
  }

  /// The same for vectors. It starts from the closest approach, as the usual discriminant cancels from afar.
  DROVES_INLINE void keep_within(Vec3<Real> start, Vec3<Real> rate, Real radius) {
    const Real inverse_square = 1 / larger(dot(rate, rate), Real(1e-20));
    const Real closest = -dot(start, rate) * inverse_square;
    const Vec3<Real> miss = start + rate * closest;
    const Real slack = radius * radius - dot(miss, miss);
    const Real half = sqrt(larger(slack, Real(0)) * inverse_square);
    enter = larger(enter, closest - half);
    leave = slack < 0 ? -1 : smaller(leave, closest + half);
  }
};

template <class Real>
DROVES_INLINE void keep_within_hull(const Hulls<Real>& hulls, const ShapeGeometry<Real>& shape, const Ray<Real>& ray,
                                    Stretch<Real>& inside) {
  const HullInfo hull = hulls.infos[shape.hull];
  const Real size = norm(shape.half_sizes);
  const auto keep_behind = [&](const HullFace<Real>& face) {
    // A ray along a face counts as leaving it, very slowly.
    const Real rate = dot(face.normal, ray.direction) + Real(1e-20);
    const Real crossing = quick_quotient(face.offset * size - dot(face.normal, ray.origin), rate);
    inside.leave = rate < 0 ? inside.leave : smaller(inside.leave, crossing);
    inside.enter = rate < 0 ? larger(inside.enter, crossing) : inside.enter;
  };
  constexpr int at_once = 8;  // so that their loads overlap
  const HullFace<Real>* face = &hulls.faces[hull.first_face];
  int left = hull.faces;
  DROVES_DO_NOT_UNROLL
  for (; left % at_once != 0; --left) keep_behind(fetch(*face++));
  DROVES_DO_NOT_UNROLL
  for (; left > 0 && !inside.empty(); left -= at_once) {
    DROVES_UNROLL
    for (int f = 0; f < at_once; ++f) keep_behind(fetch(*face++));
  }
}

/// How far a ray, given in S, goes before it meets the shape; at most `range`.
template <class Real>
DROVES_INLINE Real distance_to_shape(const Hulls<Real>& hulls, const ShapeGeometry<Real>& shape, const Ray<Real>& ray,
                                     Real range) {
  const auto [from, along] = ray;
  const Vec3<Real> half = shape.half_sizes;
  Stretch<Real> inside{0, range};
  if (shape.kind == ShapeKind::ellipsoid) {
    const Vec3<Real> to_ball{1 / half.x, 1 / half.y, 1 / half.z};
    inside.keep_within(scaled(from, to_ball), scaled(along, to_ball), 1);
    return inside.hit_or(range);
  }
  if (shape.kind == ShapeKind::box || shape.kind == ShapeKind::hull) {
    inside.keep_between(from.x, along.x, half.x);
    inside.keep_between(from.y, along.y, half.y);
  } else {
    inside.keep_within({from.x, from.y, 0}, {along.x, along.y, 0}, shape.radius + half.x);
  }
  if (inside.empty()) return range;

  if (shape.kind == ShapeKind::sphere || shape.kind == ShapeKind::capsule) {
    // A ray that enters the endless tube beyond an end can meet only that end's cap first.
    const Real z = ray.at(inside.enter).z;
    if (abs(z) > half.z) inside.keep_within(from - Vec3<Real>{0, 0, clamp(z, -half.z, half.z)}, along, shape.radius);
  } else {
    inside.keep_between(from.z, along.z, half.z);
  }
  if (shape.kind == ShapeKind::hull) keep_within_hull(hulls, shape, ray, inside);
  return inside.hit_or(range);
}

/// At a point of a convex shape's surface, in S. It points outwards, and has any length.
template <class Real>
DROVES_INLINE Vec3<Real> normal_of_shape(const Hulls<Real>& hulls, const ShapeGeometry<Real>& shape, Vec3<Real> p) {
  const Vec3<Real> half = shape.half_sizes;
  if (shape.kind == ShapeKind::ellipsoid)
    return {p.x / (half.x * half.x), p.y / (half.y * half.y), p.z / (half.z * half.z)};
  if (shape.kind == ShapeKind::sphere || shape.kind == ShapeKind::capsule)
    return {p.x, p.y, p.z - clamp(p.z, -half.z, half.z)};
  const Vec3<Real> beyond = Vec3<Real>{abs(p.x), abs(p.y), abs(p.z)} - half;
  if (shape.kind == ShapeKind::cylinder)
    return beyond.z > sqrt(p.x * p.x + p.y * p.y) - half.x ? Vec3<Real>{0, 0, p.z} : Vec3<Real>{p.x, p.y, 0};
  if (shape.kind == ShapeKind::box) {
    if (beyond.z >= larger(beyond.x, beyond.y)) return {0, 0, p.z};
    return beyond.x >= beyond.y ? Vec3<Real>{p.x, 0, 0} : Vec3<Real>{0, p.y, 0};
  }
  const HullInfo hull = hulls.infos[shape.hull];
  const Real size = norm(half);
  Vec3<Real> normal{0, 0, 1};
  Real highest = -boundless<Real>;
  DROVES_DO_NOT_UNROLL
  for (int f = 0; f < hull.faces; ++f) {
    const HullFace<Real>& face = hulls.faces[hull.first_face + f];
    const Real height = dot(face.normal, p) - face.offset * size;
    if (height > highest) normal = face.normal;
    highest = larger(highest, height);
  }
  return normal;
}

}  // namespace droves::kernels
