#pragma once

#include "kernels/collision/column.hpp"
#include "kernels/collision/features.hpp"
#include "kernels/collision/over_terrain.hpp"

// A shape against one piece of terrain: a sphere, a capsule, or a box that is all over its top, in closed form; any
// other as against another solid. Contacts with an edge or a wall that the terrain itself covers are dropped, so that
// nothing trips over a seam.
namespace droves::kernels {

template <class Real>
struct PieceContacts {
  static constexpr int most_balls = 5;

  TerrainPoint<Real> points[most_balls + ContactPatch<Real>::most_features];
  int count = 0;

  DROVES_INLINE void add(const TerrainPoint<Real>& point) { points[count++] = point; }
};

template <class Real>
struct ShapeOverPiece {
  using Point = TerrainPoint<Real>;

  const Model<Real>& model;
  const ShapeOverTerrain<Real>& over;
  const Convex<Real>& column;
  int index;

  [[nodiscard]] DROVES_INLINE int id_of(int feature) const { return (index & 0x3FFFF) << 4 | feature; }

  [[nodiscard]] DROVES_INLINE Real speed_of(const Point& point) const {
    return dot(at_point(over.shape.velocity, over.shape.pose.position + point.at), point.normal);
  }

  /// Whether the point makes a contact, for which it may get another normal.
  DROVES_INLINE bool admit(Point& point) const {
    const Real surge = smaller(dot(over.shape.surge, point.normal), Real(0));
    if (!may_touch(model, point.gap, speed_of(point) + surge)) return false;
    if (over.exposed(column, point.at - point.normal * point.gap, point.normal)) return true;
    // The nearest way out of a piece may lead into the next. For a shape that is sunk in, the way out is up.
    constexpr Real sunk = Real(2e-3);  // [m]
    point.normal = column.top_normal();
    return point.gap <= -sunk;
  }

  DROVES_INLINE void search(PieceContacts<Real>& found) const {
    const ContactPatch<Real> patch = narrow_phase(model.hulls, over.convex, column, over.approach);
    DROVES_DO_NOT_UNROLL
    for (int feature = 0; patch.features >> feature != 0; ++feature) {
      if ((patch.features >> feature & 1U) == 0) continue;
      const Real gap = patch.gap(feature);
      Point point{patch.point(feature) + patch.axes.x * (gap / 2), patch.axes.x, gap, id_of(feature)};
      if (admit(point)) found.add(point);
    }
  }

  /// Whether the shape comes near the piece from where a contact could be exposed.
  [[nodiscard]] DROVES_INLINE bool may_touch_piece(Real lean) const {
    if (!over.near_top(column)) return false;
    const Convex<Real>& solid = over.convex;
    const Real reach = solid.radius + over.approach.margin + norm(over.approach.drift);
    return lean > 1 || ColumnDistance<Real>(column).may_come_over(-column.centre, solid.R, solid.half_sizes, reach,
                                                                  lean * reach + Real(1e-3));
  }

  /// Returns false if the search is needed after all.
  DROVES_INLINE bool settle(PieceContacts<Real>& found) const {
    return settle_by_corners(found) || settle_by_balls(found);
  }

  /// A box that stays over the top meets it as it would a plane, with the corners of its lowest face.
  DROVES_INLINE bool settle_by_corners(PieceContacts<Real>& found) const {
    const Convex<Real>& box = over.convex;
    if (over.shape.geometry->kind != ShapeKind::box) return false;
    const ColumnDistance<Real> distance(column);
    const Real slack = over.approach.margin + norm(over.approach.drift);
    if (!distance.lies_all_over(-column.centre, box.R, box.half_sizes, slack)) return false;
    const Vec3<Real> up = box.R.transposed_times(distance.up());
    const bool by_z = abs(up.z) >= larger(abs(up.x), abs(up.y));
    const bool by_x = !by_z && abs(up.x) >= abs(up.y);
    const Vec3<Real> face_up{by_x ? up.x : 0, by_z || by_x ? 0 : up.y, by_z ? up.z : 0};
    DROVES_DO_NOT_UNROLL
    for (int feature = 0; feature < 8; ++feature) {
      const Vec3<Real> own = corner(box.half_sizes, feature);
      if (dot(own, face_up) > 0) continue;
      const Vec3<Real> at = box.R * own;
      Point point{at, distance.up(), dot(at - column.centre, distance.up()), id_of(feature)};
      if (admit(point)) found.add(point);
    }
    return true;
  }

  /// Tries five balls of the capsule around the shape: its ends, the two where it leaves the top, without which it
  /// would rock on an edge, and the nearest. Returns false if the search is needed after all: for a shape that is near
  /// and is not that capsule, that is sunk to its core, or that may fly past the piece.
  DROVES_INLINE bool settle_by_balls(PieceContacts<Real>& found) const {
    const Capsule<Real>& capsule = over.capsule;
    const ColumnDistance<Real> distance(column);
    const Vec3<Real> middle = -column.centre;
    const Real reach = capsule.radius + over.approach.margin + norm(over.approach.drift);
    const bool lies_flat = capsule.exact && abs(dot(capsule.half, distance.up())) < Real(0.1) * norm(capsule.half);
    bool dips = true;  // it may be near, and nearest between its ends
    bool settled = true;
    DROVES_DO_NOT_UNROLL
    for (int ball = 0; ball < (within(capsule.half, Real(0)) ? 1 : PieceContacts<Real>::most_balls); ++ball) {
      Real t = ball == 0 ? -1 : 1;
      bool wanted = settled && (ball < 2 || (ball < 4 ? lies_flat : dips));
      if (wanted && ball == 4) {
        t = distance.nearest_to_edges(middle, capsule.half);
      } else if (wanted && ball >= 2) {
        const SegmentPart<Real> part = distance.part_over(middle, capsule.half);
        t = ball == 2 ? part.first : part.last;
        wanted = part.first <= part.last && abs(t) < 1;
      }
      if (!wanted) continue;
      const Vec3<Real> centre = capsule.half * t;
      const OffColumn<Real> off = distance.of(middle + centre);
      // The distance is convex along the capsule, so its tangent at an end bounds it.
      const Real fall = dot(off.normal, centre);
      dips = dips && (ball >= 2 || (fall > 0 && off.distance - 2 * fall < reach));
      if (off.distance < reach) settled = !off.inside && capsule.exact && add_ball(centre, off, 8 + ball, found);
    }
    return settled;
  }

  /// A fast ball must not be stopped by a piece that it would miss. Returns false if that is in doubt, since the rest
  /// of a capsule might hit.
  DROVES_INLINE bool add_ball(Vec3<Real> centre, const OffColumn<Real>& off, int feature,
                              PieceContacts<Real>& found) const {
    const Real radius = over.capsule.radius;
    Point point{centre - off.normal * radius, off.normal, off.distance - radius, id_of(feature)};
    if (!admit(point)) return true;
    const Real closing = -look_ahead<Real> * model.h * speed_of(point);
    const bool hits = norm(over.approach.drift) > over.approach.margin && point.gap > 0 && closing > point.gap;
    const Vec3<Real> start = centre - column.centre;
    const ColumnDistance<Real> distance(column);
    if (hits && !(off.on_top && distance.lies_over(start + over.approach.drift * (point.gap / closing)))) {
      if (!within(over.capsule.half, Real(0))) return false;
      if (distance.least_along(start, over.approach.drift) > radius + Real(5e-4)) return true;
    }
    found.add(point);
    return true;
  }
};

}  // namespace droves::kernels
