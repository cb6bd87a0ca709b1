#pragma once

#include "kernels/core/shape.hpp"

namespace droves::kernels {

/// The side that a solid turns towards a direction: a point, an edge or a convex polygon.
template <class Real>
struct Side {
  static constexpr int most_corners = 8;

  Vec3<Real> corner[most_corners];
  int corners;
  Vec3<Real> normal;  ///< outwards; of a polygon only
};

/// A shape, a piece of terrain or a triangle of a mesh, placed in the frame in which a pair is tested. Its core is the
/// solid without its radius. A piece is the column under a slanted rectangle or triangle; it is never turned. A
/// triangle has its corners at (0, 0), (half_sizes.x, 0) and (slope_x, slope_y) in the plane z = 0.
template <class Real>
struct Convex {
  enum class Form { rounded_box, cylinder, hull, ellipsoid, column, triangle };

  Form form;
  int hull;  ///< for a column, the corner of its rectangle that it lacks, or none
  Mat3<Real> R;
  Vec3<Real> centre;      ///< of a column's top
  Vec3<Real> half_sizes;  ///< z is a column's depth
  Real radius;
  Real slope_x, slope_y;  ///< of a column's top

  static DROVES_INLINE Convex of(const ShapeGeometry<Real>& shape, const Pose<Real>& pose) {
    Form form = shape.kind == ShapeKind::hull ? Form::hull : Form::rounded_box;
    if (shape.kind == ShapeKind::cylinder) form = Form::cylinder;
    if (shape.kind == ShapeKind::ellipsoid) form = Form::ellipsoid;
    return {form, shape.hull, matrix(pose.rotation), pose.position, shape.half_sizes, shape.radius, 0, 0};
  }

  /// `up` is its normal on either side.
  static DROVES_INLINE Convex of_triangle(const Vec3<Real>* corners, Vec3<Real> up) {
    const Vec3<Real> base = corners[1] - corners[0];
    const Vec3<Real> apex = corners[2] - corners[0];
    const Vec3<Real> across = cross(up, base);
    const Vec3<Real> y = across * inverse_sqrt(dot(across, across));
    const Vec3<Real> x = cross(y, up);
    const Mat3<Real> axes{{x.x, y.x, up.x}, {x.y, y.y, up.y}, {x.z, y.z, up.z}};
    return {Form::triangle, none, axes, corners[0], {dot(base, x), norm(apex), 0}, 0, dot(apex, x), dot(apex, y)};
  }

  /// Whether it is a part of terrain or of a mesh, which knows which of its edges are covered.
  [[nodiscard]] DROVES_INLINE bool is_piece() const { return form >= Form::column; }

  /// A sphere is one too.
  [[nodiscard]] DROVES_INLINE bool is_capsule() const {
    return form == Form::rounded_box && half_sizes.x == 0 && half_sizes.y == 0;
  }

  /// From its centre to its farthest point, at most.
  [[nodiscard]] DROVES_INLINE Real reach() const { return norm(half_sizes) + radius; }

  /// The point of the core that lies farthest along `direction`, with the core made smaller by up to `shrink`.
  [[nodiscard]] DROVES_INLINE Vec3<Real> support(const Hulls<Real>& hulls, Vec3<Real> direction, Real shrink) const {
    if (form == Form::column) return column_support(direction, shrink);
    const Vec3<Real> d = R.transposed_times(direction);
    const auto shrunk = [&](Real half) { return larger(half - shrink, half * Real(0.05)); };
    const Vec3<Real> half{shrunk(half_sizes.x), shrunk(half_sizes.y), shrunk(half_sizes.z)};
    Vec3<Real> point{d.x < 0 ? -half.x : half.x, d.y < 0 ? -half.y : half.y, d.z < 0 ? -half.z : half.z};
    if (form == Form::cylinder) {
      const Real scale = half.x * inverse_sqrt(d.x * d.x + d.y * d.y + Real(1e-30));
      point = {d.x * scale, d.y * scale, point.z};
    } else if (form == Form::hull) {
      // It shrinks towards a point inside it; the centre of the box around a wedge lies on its slope.
      point = hulls.vertex(hull, farthest_vertex(hulls, scaled(d, half)), half) +
              hulls.vertex(hull, hulls.infos[hull].vertices, half_sizes - half);
    } else if (form != Form::rounded_box) [[unlikely]] {
      point = form == Form::ellipsoid ? ellipsoid_point(half, d) : triangle_corner(farthest_corner(d));
    }
    return centre + R * point;
  }

  /// Of the core.
  DROVES_INLINE void side_towards(const Hulls<Real>& hulls, Vec3<Real> direction, Side<Real>& side) const {
    const Vec3<Real> d = R.transposed_times(direction);
    if (form == Form::column) {
      column_side(d, side);
    } else if (form == Form::hull) {
      hull_side(hulls, d, side);
    } else if (form == Form::cylinder) {
      cylinder_side(d, d, side);
    } else if (form == Form::rounded_box) {
      box_side(d, side);
    } else if (form == Form::triangle) {
      triangle_side(d, side);
    } else {
      side.normal = {};
      side.corners = 1;
      side.corner[0] = ellipsoid_point(half_sizes, d);
    }
    place(side);
  }

  /// A cylinder's side turns with the direction, so it is taken again once that is final. A cap turns a corner towards
  /// a small solid on it, which would otherwise miss the support of its rim.
  DROVES_INLINE void refine_side(Vec3<Real> direction, const Convex& other, Side<Real>& side) const {
    if (form != Form::cylinder) return;
    const Vec3<Real> d = R.transposed_times(direction);
    const Vec3<Real> to_other = R.transposed_times(other.centre - centre);
    const bool aims = side.corners > 2 && 2 * other.reach() < half_sizes.x && !other.is_piece();
    cylinder_side(d, aims ? to_other * (1 / half_sizes.x) : d, side);
    place(side);
  }

  /// Of a ball about its centre that lies within its core, or 0.
  [[nodiscard]] DROVES_INLINE Real inner_radius() const {
    return form == Form::hull ? 0 : smaller(half_sizes.x, smaller(half_sizes.y, half_sizes.z));
  }

  [[nodiscard]] DROVES_INLINE Vec3<Real> top_normal() const {
    return Vec3<Real>{-slope_x, -slope_y, 1} * inverse_sqrt(slope_x * slope_x + slope_y * slope_y + 1);
  }

  /// A first guess of the way from it to the centre of another.
  [[nodiscard]] DROVES_INLINE Vec3<Real> way_to(Vec3<Real> other) const {
    if (form == Form::triangle) return {R.x.z, R.y.z, R.z.z};
    return form == Form::column || within(other - centre, Real(1e-9)) ? top_normal() : other - centre;
  }

  /// Of a column, from its centre; anticlockwise from that of least x and y.
  [[nodiscard]] DROVES_INLINE Vec3<Real> top_corner(int i, Real shrink = 0) const {
    const Real x = (i == 1 || i == 2 ? 1 : -1) * larger(half_sizes.x - shrink, half_sizes.x / 2);
    const Real y = (i >= 2 ? 1 : -1) * larger(half_sizes.y - shrink, half_sizes.y / 2);
    return {x, y, slope_x * x + slope_y * y - shrink};
  }

 private:
  DROVES_INLINE void place(Side<Real>& side) const {
    side.normal = R * side.normal;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < side.corners; ++i) side.corner[i] = centre + R * side.corner[i];
  }

  [[nodiscard]] DROVES_INLINE unsigned farthest_vertex(const Hulls<Real>& hulls, Vec3<Real> d) const {
    const HullInfo info = fetch(hulls.infos[hull]);
    Real farthest = -boundless<Real>;
    unsigned chosen = 0;
    for (int i = 0; i < info.vertices; ++i) {
      const Real along = dot(fetch(hulls.vertices[info.first_vertex + i]).at, d);
      chosen = along > farthest ? i : chosen;
      farthest = larger(farthest, along);
    }
    return chosen;
  }

  /// Of the faces at the farthest vertex, that which looks most along d.
  DROVES_INLINE void hull_side(const Hulls<Real>& hulls, Vec3<Real> d, Side<Real>& side) const {
    const HullInfo info = fetch(hulls.infos[hull]);
    const Real size = norm(half_sizes);
    const Vec3<Real> tip = hulls.vertex(hull, farthest_vertex(hulls, scaled(d, half_sizes)), half_sizes) * (1 / size);
    Real best = -boundless<Real>;
    int chosen = info.first_face;
    for (int i = info.first_face; i < info.first_face + info.faces; ++i) {
      const Vec3<Real> normal = hulls.faces[i].normal;
      const Real score = dot(normal, d) - 100 * (hulls.faces[i].offset - dot(normal, tip));
      chosen = score > best ? i : chosen;
      best = larger(best, score);
    }
    const HullFace<Real>& face = hulls.faces[chosen];
    side.normal = face.normal;
    side.corners = face.corners;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < face.corners; ++i) side.corner[i] = hulls.vertex(hull, face.corner[i], half_sizes);
  }

  DROVES_INLINE void box_side(Vec3<Real> d, Side<Real>& side) const {
    if (half_sizes.x == 0 && half_sizes.y == 0) return edge({0, 0, 0}, side);
    const bool along_x = abs(d.x) >= larger(abs(d.y), abs(d.z));
    const bool along_y = !along_x && abs(d.y) >= abs(d.z);
    const Vec3<Real> axis{Real(along_x), Real(along_y), Real(!along_x && !along_y)};
    side.normal = dot(axis, d) < 0 ? -axis : axis;
    const Vec3<Real> middle = scaled(side.normal, half_sizes);
    const Vec3<Real> u = scaled({axis.z, axis.x, axis.y}, half_sizes);
    const Vec3<Real> v = scaled({axis.y, axis.z, axis.x}, half_sizes);
    side.corners = 4;
    side.corner[0] = middle + u + v;
    side.corner[1] = middle - u + v;
    side.corner[2] = middle - u - v;
    side.corner[3] = middle + u - v;
  }

  /// A cap is an octagon, with a corner towards `aim` unless that is nearly along the axis.
  DROVES_INLINE void cylinder_side(Vec3<Real> d, Vec3<Real> aim, Side<Real>& side) const {
    const auto spoke_towards = [&](Vec3<Real> way) {
      const Real lean = sqrt(way.x * way.x + way.y * way.y);
      return lean > Real(0.01) ? Vec3<Real>{way.x, way.y, 0} * (half_sizes.x / lean) : Vec3<Real>{half_sizes.x, 0, 0};
    };
    if (d.x * d.x + d.y * d.y > d.z * d.z) return edge(spoke_towards(d), side);
    Vec3<Real> spoke = spoke_towards(aim);
    side.normal = {0, 0, Real(d.z < 0 ? -1 : 1)};
    side.corners = 8;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < 8; ++i) {
      side.corner[i] = spoke + side.normal * half_sizes.z;
      spoke = Vec3<Real>{spoke.x - spoke.y, spoke.x + spoke.y, 0} * Real(0.7071067811865476);
    }
  }

  [[nodiscard]] DROVES_INLINE Vec3<Real> triangle_corner(int i) const {
    return {i == 0 ? 0 : (i == 1 ? half_sizes.x : slope_x), i == 2 ? slope_y : 0, 0};
  }

  [[nodiscard]] DROVES_INLINE int farthest_corner(Vec3<Real> d) const {
    const Real second = d.x * half_sizes.x;
    return d.x * slope_x + d.y * slope_y > larger(second, Real(0)) ? 2 : (second > 0 ? 1 : 0);
  }

  /// Seen nearly edge on, it is the edge that leaves out its hindmost corner.
  DROVES_INLINE void triangle_side(Vec3<Real> d, Side<Real>& side) const {
    const int hindmost = farthest_corner(-d);
    side.corners = d.z * d.z > Real(0.1) * dot(d, d) ? 3 : 2;
    side.normal = {0, 0, Real(d.z < 0 ? -1 : 1)};
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < 3; ++i) side.corner[i] = triangle_corner((hindmost + 1 + i) % 3);
  }

  /// The line along z through a point.
  DROVES_INLINE void edge(Vec3<Real> through, Side<Real>& side) const {
    side.normal = {};
    side.corners = half_sizes.z > 0 ? 2 : 1;
    side.corner[0] = {through.x, through.y, -half_sizes.z};
    side.corner[1] = {through.x, through.y, half_sizes.z};
  }

  [[nodiscard]] DROVES_INLINE Vec3<Real> column_support(Vec3<Real> d, Real shrink) const {
    Real farthest = -boundless<Real>;
    Vec3<Real> point{};
    DROVES_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Vec3<Real> corner = top_corner(i, shrink);
      if (i == hull || dot(corner, d) <= farthest) continue;
      farthest = dot(corner, d);
      point = corner;
    }
    if (d.z < 0) point.z -= half_sizes.z;
    return centre + point;
  }

  DROVES_INLINE void column_side(Vec3<Real> d, Side<Real>& side) const {
    side.normal = top_normal();
    const Vec3<Real> wall =
        abs(d.x) > abs(d.y) ? Vec3<Real>{Real(d.x < 0 ? -1 : 1), 0, 0} : Vec3<Real>{0, Real(d.y < 0 ? -1 : 1), 0};
    const int first = wall.x != 0 ? (d.x < 0 ? 3 : 1) : (d.y < 0 ? 0 : 2);
    const int second = (first + 1) % 4;
    side.corners = 0;
    if (dot(wall, d) > dot(side.normal, d) && first != hull && second != hull) {
      side.normal = wall;
      side.corners = 4;
      side.corner[0] = top_corner(first);
      side.corner[1] = top_corner(second);
      side.corner[2] = top_corner(second) - Vec3<Real>{0, 0, half_sizes.z};
      side.corner[3] = top_corner(first) - Vec3<Real>{0, 0, half_sizes.z};
      return;
    }
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i != hull) side.corner[side.corners++] = top_corner(i);
    }
  }
};

}  // namespace droves::kernels
