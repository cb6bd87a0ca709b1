#pragma once

#include "kernels/collision/moving_shape.hpp"
#include "kernels/solver/contact_row.hpp"

// Shapes against terrain. A shape meets each piece beneath it as it would another solid. Contacts with an edge or a
// wall that the terrain itself covers are dropped, so that nothing trips over a seam.
namespace droves::kernels {

/// A shape's contacts with all pieces, thinned to a few that are deep and spread out.
template <class Real>
struct TerrainContacts {
  static constexpr int most = 8;

  struct Point {
    Vec3<Real> at;  ///< from the shape's centre
    Vec3<Real> normal;
    Real gap;
    int feature;
  };
  Point points[most + 1];
  int count = 0;

  DROVES_INLINE void add(const Point& point) {
    points[count++] = point;
    // Each is worth its distance from the nearest deeper one that pushes the same way, less what it lacks in depth.
    int least_useful = none;
    Real least = count > most ? boundless<Real> : Real(1e-3);
    DROVES_DO_NOT_UNROLL
    for (int i = count > most ? 1 : count - 1; i < count; ++i) {
      DROVES_DO_NOT_UNROLL
      for (int j = 0; j < i; ++j) {
        const Real distance = norm(points[i].at - points[j].at) + Real(0.1) * norm(points[i].normal - points[j].normal);
        const int shallower = points[j].gap > points[i].gap + clearly_lower<Real> ? j : i;
        const Real worth = count > most ? distance - 50 * larger(points[shallower].gap, Real(0)) : distance;
        least_useful = worth < least ? shallower : least_useful;
        least = smaller(least, worth);
      }
    }
    if (least_useful != none) points[least_useful] = points[count - 1];
    if (least_useful != none || count > most) --count;
  }
};

/// The cells that a shape may reach in this step, ends included.
struct CellRange {
  int first_x, first_y, last_x, last_y;
};

template <class Real>
struct ShapeOverTerrain {
  const Terrain<Real>& terrain;
  MovingShape<Real> shape;
  Convex<Real> convex;  ///< at the origin of the frame in which it is tested
  Approach<Real> approach;
  Vec3<Real> centre;  ///< in the world
  Vec3<Real> extent;  ///< half the sizes of the box that it stays in
  CellRange cells;

  DROVES_INLINE ShapeOverTerrain(const Model<Real>& model, const World<Real>& world, int index)
      : terrain(model.terrain), shape(model, world, index), convex(shape.convex({})) {
    const Real whirl = shape.whirl(model);
    approach = {model.contact_margin + whirl, at_point(shape.velocity, shape.pose.position) * (Real(1.5) * model.h),
                whirl};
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

  /// The next piece's index, or none.
  DROVES_INLINE int next(const Terrain<Real>& terrain, TerrainPiece<Real>& piece) {
    while (second_half != none || y <= cells.last_y) {
      const int index = second_half != none ? second_half : terrain.cell_pieces[y * terrain.columns + x];
      piece = fetch(terrain.pieces[index]);
      second_half = piece.part == TerrainPiece<Real>::Part::below_diagonal ? index + 1 : none;
      const bool is_new = y == larger(piece.first_y, cells.first_y);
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

template <class Real>
DROVES_INLINE void meet_terrain(const Model<Real>& model, const ShapeOverTerrain<Real>& over,
                                TerrainContacts<Real>& found) {
  PieceWalk<Real> walk{over.cells};
  while (true) {
    // Lanes skip ahead apart, and so come to the costly part together.
    TerrainPiece<Real> piece;
    Convex<Real> column;
    int index = none;
    do {
      index = walk.next(model.terrain, piece);
      if (index != none) column = over.column_of(piece);
    } while (index != none && !over.near_top(column));
    if (index == none) return;

    const Meeting<Real> meeting = meet(model.hulls, over.convex, column, over.approach);
    DROVES_DO_NOT_UNROLL
    for (int feature = 0; meeting.features >> feature != 0; ++feature) {
      if ((meeting.features >> feature & 1U) == 0) continue;
      Vec3<Real> normal = meeting.axes.x;
      const Real gap = meeting.gap(feature);
      const Vec3<Real> point = meeting.point(feature);
      const Real speed = dot(at_point(over.shape.velocity, over.shape.pose.position + point), normal);
      if (!may_touch(model, gap, speed)) continue;
      const Vec3<Real> on_shape = point + normal * (gap / 2);
      if (!over.exposed(column, point - normal * (gap / 2), normal)) {
        // The nearest way out of a piece may lead into the next. For a shape that is sunk in, the way out is up.
        constexpr Real sunk = Real(2e-3);  // [m]
        if (gap > -sunk) continue;
        normal = column.top_normal();
      }
      found.add({on_shape, normal, gap, (index & 0x3FFFF) << 3 | feature});
    }
  }
}

/// Reads the bodies' motions, and opens rows where shapes are near the terrain. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_with_terrain(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                        int& rows) {
  int candidates = 0;
  for_each_together(team, model.ground_shapes, model.ground_shapes, [&](int shape, bool mine) {
    const bool near = mine && running && ShapeOverTerrain<Real>(model, world, shape).low_enough();
    const int slot = team.claim_if(near, candidates);
    if (near) world.candidates()[slot] = static_cast<std::uint16_t>(shape);
  });
  team.sync();

  for_each_together(team, candidates, team.most(candidates), [&](int i, bool mine) {
    const int shape = mine ? world.candidates()[i] : 0;
    const ShapeOverTerrain<Real> over(model, world, shape);
    TerrainContacts<Real> found;
    if (mine) meet_terrain(model, over, found);

    const Surface<Real> surface = over.shape.geometry->against_ground;
    int slot = team.claim(found.count * rows_for<Tier::scene>(surface), rows);
    DROVES_DO_NOT_UNROLL
    for (int k = 0; k < found.count; ++k) {
      const Vec3<Real> point = over.shape.pose.position + found.points[k].at;
      const Vec3<Real> normal = found.points[k].normal;
      slot += open_contact_rows<Tier::scene>(model, world, slot,
                                             {.id = RowId::of_contact(shape, none, found.points[k].feature),
                                              .body = over.shape.info.body,
                                              .other_body = none,
                                              .point = point,
                                              .normal = normal,
                                              .gap = found.points[k].gap,
                                              .velocity = axes_along(normal) * at_point(over.shape.velocity, point),
                                              .surface = surface,
                                              .spin = over.shape.velocity.angular});
    }
  });
}

}  // namespace droves::kernels
