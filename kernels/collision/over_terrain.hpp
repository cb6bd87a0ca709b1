#pragma once

#include "kernels/collision/moving_shape.hpp"

// The pieces of terrain around a shape.
namespace droves::kernels {

/// The cells that a shape may reach in this step, ends included.
struct CellRange {
  int first_x, first_y, last_x, last_y;
};

/// Around a solid, about its centre.
template <class Real>
struct Capsule {
  Vec3<Real> half;
  Real radius;
  bool exact;  ///< it is the solid

  static DROVES_INLINE Capsule around(const Convex<Real>& solid) {
    const Vec3<Real> h = solid.half_sizes;
    const bool along_z = h.z >= larger(h.x, h.y);
    const Vec3<Real> longest{!along_z && h.x >= h.y ? h.x : 0, !along_z && h.x < h.y ? h.y : 0, along_z ? h.z : 0};
    const Real girth = norm(h - longest);
    return {solid.R * longest, solid.radius + girth, girth == 0};
  }
};

template <class Real>
struct ShapeOverTerrain {
  const Terrain<Real>& terrain;
  MovingShape<Real> shape;
  Convex<Real> convex;  ///< at the origin of the frame in which it is tested
  Capsule<Real> capsule = Capsule<Real>::around(convex);
  Approach<Real> approach;
  Vec3<Real> centre;  ///< in the world
  Vec3<Real> extent;  ///< half the sizes of the box that it stays in
  CellRange cells;

  DROVES_INLINE ShapeOverTerrain(const Model<Real>& model, const MovingShape<Real>& moving)
      : terrain(model.terrain), shape(moving), convex(shape.convex({})) {
    const Real rotation_margin = shape.rotation_margin(model) + look_ahead<Real> * model.h * norm(shape.surge);
    approach = {model.contact_margin + rotation_margin,
                at_point(shape.velocity, shape.pose.position) * (look_ahead<Real> * model.h), rotation_margin};
    centre = shape.origin + shape.pose.position;
    const auto along = [&](Vec3<Real> row, Real drift) {
      const Vec3<Real> half = convex.half_sizes;
      // A body that has gone wild must not search the whole terrain.
      return abs(row.x) * half.x + abs(row.y) * half.y + abs(row.z) * half.z + convex.radius +
             smaller(approach.margin + abs(drift), Real(2));
    };
    extent = {along(convex.R.x, approach.drift.x), along(convex.R.y, approach.drift.y),
              along(convex.R.z, approach.drift.z)};
    cells = {terrain.column_at(centre.x - extent.x), terrain.row_at(centre.y - extent.y),
             terrain.column_at(centre.x + extent.x), terrain.row_at(centre.y + extent.y)};
  }

  [[nodiscard]] DROVES_INLINE bool low_enough() const {
    return shape.geometry->kind != ShapeKind::absent &&
           centre.z - extent.z < terrain.peak_over(cells.first_x, cells.first_y, cells.last_x, cells.last_y);
  }

  /// A large piece is cut down to the shape's surroundings, so that its corners are near and exact.
  [[nodiscard]] DROVES_INLINE Convex<Real> column_of(const TerrainPiece<Real>& piece) const {
    using Part = typename TerrainPiece<Real>::Part;
    const Real room = piece.part == Part::whole ? 2 * larger(extent.x, extent.y) : boundless<Real>;
    const auto span = [&](bool endless, Real edge, Real sign) {
      return endless ? sign * room : clamp(edge, -room, room);
    };
    const Real left = span(piece.first_x == 0, terrain.x_of(piece.first_x) - centre.x, -1);
    const Real right = span(piece.end_x == terrain.columns, terrain.x_of(piece.end_x) - centre.x, 1);
    const Real near = span(piece.first_y == 0, terrain.y_of(piece.first_y) - centre.y, -1);
    const Real far = span(piece.end_y == terrain.rows, terrain.y_of(piece.end_y) - centre.y, 1);
    Vec3<Real> top{(left + right) / 2, (near + far) / 2, 0};
    top.z = (terrain.height_on(piece, centre.x, centre.y) - shape.origin.z) - shape.pose.position.z +
            (piece.slope_x * top.x + piece.slope_y * top.y);
    const Real rise = abs(piece.slope_x) * (right - left) + abs(piece.slope_y) * (far - near);
    const int lacking = piece.part == Part::whole ? none : (piece.part == Part::below_diagonal ? 3 : 1);
    return {Convex<Real>::Form::column,
            lacking,
            {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
            top,
            {(right - left) / 2, (far - near) / 2, larger(top.z, Real(0)) + rise + 2 * extent.z},
            0,
            piece.slope_x,
            piece.slope_y};
  }

  /// Whether the box around the shape comes near the plane of the column's top.
  [[nodiscard]] DROVES_INLINE bool near_top(const Convex<Real>& column) const {
    const Vec3<Real> normal = column.top_normal();
    const Vec3<Real> own = convex.R.transposed_times(normal);
    const Vec3<Real> half = convex.half_sizes;
    const Real gap = -dot(column.centre, normal) - (abs(own.x) * half.x + abs(own.y) * half.y + abs(own.z) * half.z);
    return gap - convex.radius + smaller(dot(approach.drift, normal), Real(0)) < approach.margin;
  }

  /// Whether the terrain falls away from a point of the column as the normal says: a step along the tangent plane,
  /// outwards and a little above it, must end in the air.
  [[nodiscard]] DROVES_INLINE bool exposed(const Convex<Real>& column, Vec3<Real> point, Vec3<Real> normal) const {
    const Vec3<Real> top = column.top_normal();
    const Vec3<Real> outwards = normal * dot(top, normal) - top;
    if (dot(outwards, outwards) < Real(1e-6) && dot(top, normal) > 0) return true;
    if (normal.z < Real(-0.02)) return false;
    const auto ground_under = [&](Vec3<Real> p) {
      return terrain.height_at(centre.x + p.x, centre.y + p.y) - centre.z;
    };
    const Real stride = smaller(Real(0.01), terrain.cell / 4);
    const Vec3<Real> probe =
        point + outwards * (stride * inverse_sqrt(dot(outwards, outwards))) + normal * (stride / 500);
    if (probe.z > ground_under(probe)) return true;

    // At the foot of a wall that step ends in the floor. There the ground in front lies lower than the column's top.
    const Vec3<Real> in_front = point + normal * Real(5e-4);
    return normal.z < Real(0.5) &&
           dot(Vec3<Real>{in_front.x, in_front.y, ground_under(in_front)} - column.centre, top) < Real(-1e-3);
  }
};

/// Goes through the pieces over a range of cells, each once.
template <class Real>
struct PieceWalk {
  CellRange cells;
  int x = cells.first_x;
  int y = cells.first_y;
  int second_half = none;

  [[nodiscard]] DROVES_INLINE bool has_more() const { return second_half != none || y <= cells.last_y; }

  /// The next piece's index, or none.
  DROVES_INLINE int next(const Terrain<Real>& terrain, TerrainPiece<Real>& piece) {
    while (has_more()) {
      const int index = second_half != none ? second_half : terrain.cell_pieces[y * terrain.columns + x];
      piece = fetch(terrain.pieces[index]);
      second_half = piece.part == TerrainPiece<Real>::Part::below_diagonal ? index + 1 : none;
      const bool is_new = y == larger<int>(piece.first_y, cells.first_y);
      if (second_half == none) x = piece.end_x;
      if (x > cells.last_x) {
        x = cells.first_x;
        ++y;
      }
      if (is_new) return index;
    }
    return none;
  }
};

}  // namespace droves::kernels
