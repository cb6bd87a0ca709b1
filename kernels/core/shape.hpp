#pragma once

#include "kernels/core/choices.hpp"
#include "kernels/core/rotation.hpp"
#include "kernels/core/table.hpp"

namespace droves::kernels {

/// `absent` fills the places that an object's variant does not use. Saved states hold these numbers.
enum class ShapeKind : std::int16_t { sphere, capsule, box, cylinder, hull, absent, ellipsoid, triangles };

DROVES_INLINE bool is_convex(ShapeKind kind) { return kind != ShapeKind::absent && kind != ShapeKind::triangles; }

/// The point of an ellipsoid that lies farthest along a direction.
template <class Real>
DROVES_INLINE Vec3<Real> ellipsoid_point(Vec3<Real> half_sizes, Vec3<Real> direction) {
  const Vec3<Real> stretched = scaled(direction, half_sizes);
  return scaled(stretched, half_sizes) * inverse_sqrt(dot(stretched, stretched) + Real(1e-36));
}

struct alignas(16) ShapeInfo {
  int body;
  int tree;
  int link;
};

/// Two shapes that may collide. The first can move.
struct alignas(16) ShapePair {
  int a, b;
  int unset_surface = 0;  ///< in Model::unset_surfaces
};

/// A capsule, in B, that holds a shape.
template <class Real>
struct alignas(16) ShapeBound {
  Vec3<Real> from;
  Real radius;  ///< hugely negative for an absent shape
  Vec3<Real> to;
  std::int16_t body;
  std::int16_t tree;
};

/// Negative values mean "not set".
template <class Real>
struct alignas(record_alignment<Real>) Surface {
  Real friction;
  Real restitution;
  Real torsional_friction;  ///< [m]
  Real rolling_friction;    ///< [m]
};

/// Sphere, capsule and box are all a box, which may be flat or a point, grown by a radius. For any other kind
/// the box is the one around it, and the radius is 0.
template <class Real>
struct alignas(16) ShapeGeometry {
  Pose<Real> X_BS;
  Real radius;            ///< [m]
  Vec3<Real> half_sizes;  ///< [m]
  ShapeKind kind;
  std::int16_t hull;             ///< its index among the hulls or the meshes, or none
  Surface<Real> against_ground;  ///< combined with the ground's
  Surface<Real> surface;
};

struct alignas(16) HullInfo {
  int first_vertex;
  int vertices;  ///< after them comes their mean, which lies well inside
  int first_face;
  int faces;
};

/// A hull's corner, in units of the half sizes of the box around it.
template <class Real>
struct alignas(16) HullVertex {
  Vec3<Real> at;
};

/// The hull lies where normal . p <= offset * (the length of its half sizes), for p in S. So both serve any scale.
template <class Real>
struct alignas(16) HullFace {
  static constexpr int most_corners = 8;

  Vec3<Real> normal;  ///< unit
  Real offset;
  std::uint8_t corner[most_corners];  ///< anticlockwise; of a face with more, those that span it best
  int corners;
};

template <class Real>
struct Hulls {
  Table<HullInfo> infos;
  Table<HullVertex<Real>> vertices;
  Table<HullFace<Real>> faces;

  /// In S.
  [[nodiscard]] DROVES_INLINE Vec3<Real> vertex(int hull, unsigned index, Vec3<Real> half_sizes) const {
    return scaled(fetch(vertices[infos[hull].first_vertex + index]).at, half_sizes);
  }
};

}  // namespace droves::kernels
