#pragma once

#include "kernels/collision/at_mesh.hpp"
#include "kernels/collision/capsules.hpp"
#include "kernels/collision/terrain_contacts.hpp"

// A shape against one triangle of a fixed mesh. The face meets the shape as the ground would, at those of its features
// that lie over it. An edge counts only where the mesh folds, and a contact with it only if the mesh falls away from
// there, so nothing catches on an inner edge.
namespace droves::kernels {

template <class Real>
class ShapeAtTriangle {
 public:
  DROVES_INLINE ShapeAtTriangle(const Model<Real>& model, const ShapeAtMesh<Real>& at,
                                const MeshTriangle<Real>& triangle, int index, TerrainContacts<Real>& found)
      : model_(model), at_(at), solid_(at.convex), triangle_(triangle), index_(index), found_(found) {
    const bool is_hull = solid_.form == Convex<Real>::Form::hull;
    inside_ = is_hull ? solid_.R * hull_vertex(model, *at.shape.geometry, model.hulls.infos[solid_.hull].vertices)
                      : Vec3<Real>{};
    up_ = dot(inside_ - triangle.corner[0], triangle.normal) < 0 ? -triangle.normal : triangle.normal;
  }

  DROVES_INLINE void collide() {
    const FeatureList over_face = features_over_face();
    const bool is_fast = norm(at_.approach.drift) > at_.approach.margin;
    bool searches = false;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < 3; ++i) searches |= (triangle_.folds >> i & 1) != 0 && meet_edge(i, is_fast);

    // A feature far behind the face may be on the other side of a thin wall, as that of a plank over a rim is.
    constexpr Real deep = Real(-5e-4);  // [m]
    for (FeatureList rest = over_face; rest.count > 0;) searches |= on_face(rest.pop()).gap < deep;
    const Depths depths = searches ? search() : Depths{};
    DROVES_DO_NOT_UNROLL
    for (FeatureList rest = over_face; rest.count > 0;) {
      const Point point = on_face(rest.pop());
      // A shape that overlaps leaves through the face, unless the rim offers a much shorter way.
      const bool leaves_by_face = depths.least < deep / 2 && !(depths.by_rim && depths.least > point.gap / 2);
      if (leaves_by_face || point.gap >= deep) found_.add(point);
    }
    stop_middle();
  }

 private:
  using Point = TerrainPoint<Real>;
  struct Depths {
    Real least = boundless<Real>;  ///< of the gaps
    bool by_rim = false;           ///< that is the gap of a contact which the mesh leaves exposed
  };

  static constexpr int first_of_edges = 256;
  static constexpr int first_of_search = first_of_edges + 9;
  static constexpr int middle_feature = first_of_search + Manifold<Real>::features;

  [[nodiscard]] DROVES_INLINE int id_of(int feature) const { return (index_ & 0x1FFF) << 9 | feature; }

  [[nodiscard]] DROVES_INLINE bool is_near(const Point& point) const {
    const Real surge = smaller(dot(at_.surge, point.normal), Real(0));
    return may_touch(model_, point.gap, dot(at_point(at_.velocity, point.at), point.normal) + surge);
  }

  [[nodiscard]] DROVES_INLINE Point on_face(unsigned feature) const {
    const Vec3<Real> own = feature_point(model_, *at_.shape.geometry, solid_.R.transposed_times(-up_), feature);
    const Vec3<Real> p = solid_.R * own - up_ * solid_.radius;
    return {p, up_, dot(p - triangle_.corner[0], up_), id_of(static_cast<int>(feature))};
  }

  /// Whether a point of the shape lies over the face after some `travel`. It is taken a little inside the shape, which
  /// may slide along the rim of a face that is buried in a floor.
  [[nodiscard]] DROVES_INLINE bool lies_over(const Point& point, Vec3<Real> travel) const {
    constexpr Real inset = Real(5e-4);  // [m]
    Vec3<Real> p = point.at;
    if (solid_.radius == 0) {
      const Vec3<Real> own =
          solid_.R.transposed_times(p + (inside_ - p) * smaller(inset / norm(inside_ - p), Real(0.2)));
      const auto within_box = [](Real at, Real half) {
        const Real most = larger(half - inset, Real(0.6) * half);
        return clamp(at, -most, most);
      };
      const Vec3<Real> half = solid_.half_sizes;
      p = solid_.R * Vec3<Real>{within_box(own.x, half.x), within_box(own.y, half.y), within_box(own.z, half.z)};
    }
    // No point may slip between two faces that are nearly in one plane, and a round shape shows each another.
    const ShapeKind kind = at_.shape.geometry->kind;
    const Real curvature = kind == ShapeKind::box || kind == ShapeKind::hull ? 0 : smaller(solid_.reach(), Real(0.4));
    return triangle_.lies_under(p + travel, at_.rounding + Real(6e-4) * (abs(point.gap) + curvature));
  }

  /// Those that are near its plane, and lie over it now or when they get there.
  [[nodiscard]] DROVES_INLINE FeatureList features_over_face() const {
    const Mat3<Real> axes = axes_along(up_);
    const auto own = [&](Vec3<Real> direction) { return solid_.R.transposed_times(direction); };
    const ShapeGeometry<Real>& geometry = *at_.shape.geometry;
    const Real closing = -dot(at_.approach.drift, up_);
    FeatureList facing = geometry.kind == ShapeKind::hull
                             ? facing_vertices(model_, geometry, own(-up_), own(axes.y), own(axes.z),
                                               Real(0.05) + 2 * abs(closing) / solid_.reach())
                             : facing_features(geometry.kind, own(-up_));
    FeatureList kept{};
    DROVES_DO_NOT_UNROLL
    while (facing.count > 0) {
      const unsigned feature = facing.pop();
      const Point point = on_face(feature);
      if (!is_near(point)) continue;
      const Real time = point.gap > 0 && closing > point.gap ? point.gap / closing : 1;
      if (lies_over(point, {}) || (point.gap > 0 && closing > 0 && lies_over(point, at_.approach.drift * time)))
        kept.push(feature);
    }
    return kept;
  }

  /// Sets `edge` to the one that the result lies on.
  [[nodiscard]] DROVES_INLINE Vec3<Real> nearest_on_rim(Vec3<Real> p, int& edge) const {
    Vec3<Real> away{};
    DROVES_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Vec3<Real> half = triangle_.edge(i) * Real(0.5);
      const Vec3<Real> from_middle = p - triangle_.corner[i] - half;
      const Vec3<Real> own = from_middle - half * clamp(dot(from_middle, half) / dot(half, half), Real(-1), Real(1));
      if (i > 0 && dot(own, own) >= dot(away, away)) continue;
      away = own;
      edge = i;
    }
    return p - away;
  }

  /// Which side of a triangle a shape is on follows from its middle. A hit on its rim may throw a thin one's through,
  /// so that is stopped too.
  DROVES_INLINE void stop_middle() {
    const Real height = dot(inside_ - triangle_.corner[0], up_);
    const Real radius = larger(solid_.inner_radius(), height / 4);
    const Real closing = -dot(at_.approach.drift, up_);
    if (solid_.radius > 0 || closing + at_.approach.rotation_margin < radius / 2) return;
    const Point point{inside_ - up_ * radius, up_, height - radius, id_of(middle_feature)};
    const Vec3<Real> travel = at_.approach.drift * (closing > height ? height / closing : 1);
    if (point.gap > 0 && point.gap < closing + at_.approach.rotation_margin &&
        triangle_.lies_under(inside_ + travel, at_.rounding))
      found_.add(point);
  }

  /// Adds a contact with the triangle's rim, unless the mesh covers it. Returns whether it did.
  DROVES_INLINE bool add_if_exposed(const Point& point) {
    if (!is_near(point)) return false;
    int edge = 0;
    const Vec3<Real> p = nearest_on_rim(point.at - point.normal * point.gap, edge);
    // The normal of a shape that has sunk in is less sure, and it must get out.
    const Real slope = Real(4e-3) + clamp(-100 * point.gap, Real(0), Real(0.2));
    const bool is_on_face = dot(point.normal, up_) > Real(1 - 2e-6) && lies_over(point, {});
    const bool is_exposed = is_on_face || at_.exposed(triangle_, edge, p, point.normal, slope);
    if (is_exposed) found_.add(point);
    return is_exposed;
  }

  /// Tries the ball of the capsule around the shape that is nearest to an edge, and those at its ends. Returns whether
  /// the search must look at the edge instead.
  DROVES_INLINE bool meet_edge(int i, bool is_fast) {
    const Capsule<Real> capsule = Capsule<Real>::around(solid_);
    const Vec3<Real> half = triangle_.edge(i) * Real(0.5);
    const Vec3<Real> middle = triangle_.corner[i] + half;
    const Vec3<Real> drift = at_.approach.drift;
    const SegmentGap<Real> nearest = segment_gap(-middle, capsule.half, half);
    if (norm(nearest.away) > capsule.radius + at_.approach.margin + norm(drift)) return false;
    const Vec3<Real> apart = nearest.away * inverse_sqrt(dot(nearest.away, nearest.away) + Real(1e-20));
    const Real room = -at_.reach_along(apart) - dot(middle, apart) - abs(dot(half, apart));
    if (room + smaller(dot(drift, apart), Real(0)) > at_.approach.margin) return false;
    if (!solid_.is_capsule()) return true;
    const bool is_ball = solid_.half_sizes.z == 0;
    // A fast ball must not be stopped by an edge that it would miss.
    const Vec3<Real> half_path = drift * Real(0.5);
    if (is_fast && is_ball &&
        norm(segment_gap(half_path - middle, half_path, half).away) >
            capsule.radius + at_.approach.rotation_margin + Real(5e-4))
      return false;
    DROVES_DO_NOT_UNROLL
    for (int ball = 0; ball < (is_ball ? 1 : 3); ++ball) {
      const Vec3<Real> centre = ball == 0 ? nearest.on_a : capsule.half * Real(2 * ball - 3);
      const Vec3<Real> away = segment_gap<Real>(centre - middle, {}, half).away;
      const Real distance = norm(away);
      const Vec3<Real> normal = distance > Real(1e-6) ? away * (1 / distance) : up_;
      const Point point{centre - normal * capsule.radius, normal, distance - capsule.radius,
                        id_of(first_of_edges + 3 * i + ball)};
      // Whether a capsule that would get this far hits the edge or passes it depends on all of its length.
      const Real closing = -look_ahead<Real> * model_.h * dot(at_point(at_.velocity, point.at), normal);
      if (is_fast && !is_ball && point.gap > 0 && closing > point.gap) return true;
      add_if_exposed(point);
    }
    return false;
  }

  /// Takes the triangle as a solid.
  DROVES_INLINE Depths search() {
    const ContactPatch<Real> patch =
        narrow_phase(model_.hulls, solid_, Convex<Real>::of_triangle(triangle_.corner, up_), at_.approach);
    Depths depths;
    DROVES_DO_NOT_UNROLL
    for (unsigned left = patch.features & ((1U << Manifold<Real>::features) - 1); left != 0; left &= left - 1) {
      const int feature = lowest_bit(left);
      const Real gap = patch.gap(feature);
      const bool is_exposed = add_if_exposed(
          {patch.point(feature) + patch.axes.x * (gap / 2), patch.axes.x, gap, id_of(first_of_search + feature)});
      if (gap < depths.least) depths = {gap, is_exposed};
    }
    return depths;
  }

  const Model<Real>& model_;
  const ShapeAtMesh<Real>& at_;
  const Convex<Real>& solid_;
  const MeshTriangle<Real>& triangle_;
  int index_;
  TerrainContacts<Real>& found_;
  Vec3<Real> inside_;  ///< a point well within the shape
  Vec3<Real> up_;      ///< its normal, on the shape's side
};

}  // namespace droves::kernels
