#pragma once

#include "kernels/core/model.hpp"

// The points with which a shape can rest on a plane. A feature names the same point from step to step, which is what
// lets a contact keep its impulse and its anchor.
namespace droves::kernels {

/// Up to eight features below 256, in a register.
struct FeatureList {
  std::uint64_t packed;
  int count;

  DROVES_INLINE void push(unsigned feature) {
    packed = packed << 8U | feature;
    ++count;
  }
  DROVES_INLINE unsigned pop() {
    const auto feature = static_cast<unsigned>(packed & 0xFFU);
    packed >>= 8U;
    --count;
    return feature;
  }
  [[nodiscard]] DROVES_INLINE bool holds(unsigned feature) const {
    for (FeatureList rest = *this; rest.count > 0;) {
      if (rest.pop() == feature) return true;
    }
    return false;
  }
};

/// The lowest point of a flat side is a matter of rounding. It counts only if it is this much lower than the points
/// that are chosen steadily; that is within the allowed overlap, so once it bears load it stays [m].
template <class Real>
inline constexpr Real clearly_lower = Real(2e-5);

DROVES_INLINE int corner_count(ShapeKind kind) {
  if (kind == ShapeKind::box) return 8;
  return kind == ShapeKind::capsule ? 2 : 1;
}

DROVES_INLINE int most_features(ShapeKind kind) {
  return kind == ShapeKind::hull || kind == ShapeKind::cylinder ? 7 : corner_count(kind);
}

/// The first two corners differ in z, so they are a capsule's ends.
template <class Real>
DROVES_INLINE Vec3<Real> corner(Vec3<Real> half, unsigned index) {
  return {(index & 2U) != 0 ? half.x : -half.x, (index & 4U) != 0 ? half.y : -half.y,
          (index & 1U) != 0 ? half.z : -half.z};
}

/// Features 0 and 1 are the points of a cylinder's two rims that lie farthest `down`. Features 2 to 13 are fixed to the
/// rims, a sixth of a turn apart.
template <class Real>
DROVES_INLINE Vec3<Real> rim_point(Vec3<Real> half, Vec3<Real> down, unsigned feature) {
  const Real z = (feature & 1U) != 0 ? half.z : -half.z;
  if (feature < 2) {
    const Real reach = half.x * inverse_sqrt(down.x * down.x + down.y * down.y + Real(1e-30));
    return {down.x * reach, down.y * reach, z};
  }
  const SinCos<Real> turn = sin_cos(static_cast<Real>(feature >> 1U) * (pi<Real> / 3));
  return {half.x * turn.cos, half.x * turn.sin, z};
}

/// The fixed points serve only a cylinder that stands: on one that rolls they would be in the way.
template <class Real>
DROVES_INLINE FeatureList facing_rim_points(Vec3<Real> down) {
  const unsigned lower_rim = down.z > 0 ? 1 : 0;
  const bool stands = abs(down.z) > Real(0.95);
  // On a level rim the lowest point is a matter of rounding.
  const bool leans = down.x * down.x + down.y * down.y > Real(1e-10);
  FeatureList list{};
  if (!stands) list.push(1 - lower_rim);
  if (leans) list.push(lower_rim);
  for (unsigned feature = 2 + lower_rim; stands && feature < 14; feature += 2) list.push(feature);
  return list;
}

template <class Real>
DROVES_INLINE Vec3<Real> hull_vertex(const Model<Real>& model, const ShapeGeometry<Real>& hull, unsigned vertex) {
  return model.hulls.vertex(hull.hull, vertex, hull.half_sizes);
}

/// The centre of a feature's ball, in S.
template <class Real>
DROVES_INLINE Vec3<Real> feature_point(const Model<Real>& model, const ShapeGeometry<Real>& shape, Vec3<Real> down,
                                       unsigned feature) {
  if (shape.kind <= ShapeKind::box) return corner(shape.half_sizes, feature);
  if (shape.kind == ShapeKind::hull) return hull_vertex(model, shape, feature);
  if (shape.kind == ShapeKind::cylinder) return rim_point(shape.half_sizes, down, feature);
  return ellipsoid_point(shape.half_sizes, down);
}

/// Those with which any shape but a hull may meet a plane.
template <class Real>
DROVES_INLINE FeatureList facing_features(ShapeKind kind, Vec3<Real> down) {
  return kind == ShapeKind::cylinder ? facing_rim_points(down) : FeatureList{0x0706050403020100, corner_count(kind)};
}

/// The vertices that lie farthest along six directions, each `tilt` off `down`, and that along `down` itself. On a
/// flat side they are spread around its rim, whatever the rounding; on a round one they are few. `across` and `along`
/// are square to `down` and to each other.
template <class Real>
DROVES_INLINE FeatureList facing_vertices(const Model<Real>& model, const ShapeGeometry<Real>& hull, Vec3<Real> down,
                                          Vec3<Real> across, Vec3<Real> along, Real tilt) {
  // Three headings, 60 degrees apart and 0.3 rad off the axes, along which sides often lie; each is taken both ways.
  constexpr Real headings[3][2]{{0.95533649, 0.29552021}, {0.22174024, 0.97510577}, {-0.73359625, 0.67958557}};
  Vec3<Real> directions[7];
  directions[6] = scaled(down, hull.half_sizes);
  DROVES_UNROLL
  for (int k = 0; k < 3; ++k) {
    const Vec3<Real> off = scaled(across * (tilt * headings[k][0]) + along * (tilt * headings[k][1]), hull.half_sizes);
    directions[k] = directions[6] + off;
    directions[k + 3] = directions[6] - off;
  }

  Real farthest[7];
  unsigned chosen[7]{};
  DROVES_UNROLL
  for (Real& reach : farthest) reach = -boundless<Real>;
  const HullInfo info = model.hulls.infos[hull.hull];
  for (int vertex = 0; vertex < info.vertices; ++vertex) {
    const Vec3<Real> at = fetch(model.hulls.vertices[info.first_vertex + vertex]).at;
    DROVES_UNROLL
    for (int k = 0; k < 7; ++k) {
      const Real reach = dot(at, directions[k]);
      chosen[k] = reach > farthest[k] ? vertex : chosen[k];
      farthest[k] = larger(reach, farthest[k]);
    }
  }

  FeatureList list{};
  Real lowest = -boundless<Real>;
  DROVES_UNROLL
  for (int k = 0; k < 6; ++k) {
    if (list.holds(chosen[k])) continue;
    list.push(chosen[k]);
    lowest = larger(lowest, dot(hull_vertex(model, hull, chosen[k]), down));
  }
  if (farthest[6] > lowest + clearly_lower<Real>) list.push(chosen[6]);
  return list;
}

}  // namespace droves::kernels
