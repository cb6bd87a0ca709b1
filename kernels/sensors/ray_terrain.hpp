#pragma once

#include "kernels/core/terrain.hpp"
#include "kernels/sensors/ray_shapes.hpp"

namespace droves::kernels {

/// Where a ray meets a piece within `over`, the stretch that lies over the piece's cells; or `boundless`. A ray that
/// comes in below the piece's top has met a vertical face.
template <class Real>
DROVES_INLINE Real distance_to_piece(const Terrain<Real>& terrain, const TerrainPiece<Real>& piece,
                                     const Ray<Real>& ray, Stretch<Real> over) {
  using Part = typename TerrainPiece<Real>::Part;
  const auto [from, along] = ray;
  if (piece.part != Part::whole) {
    const Real side = piece.part == Part::below_diagonal ? 1 : -1;
    const Real room = (from.x - terrain.x_of(piece.first_x)) - (from.y - terrain.y_of(piece.first_y));
    over.keep_below(side * (along.y - along.x), side * room);
  }
  over.keep_below(along.z - piece.slope_x * along.x - piece.slope_y * along.y,
                  terrain.height_on(piece, from.x, from.y) - from.z);
  return over.hit_or(boundless<Real>);
}

/// Where a ray leaves a rectangle of cells along one axis of the grid.
template <class Real>
struct CellExit {
  Real distance;  ///< `boundless` if it never does
  int last;       ///< the last of those cells in the ray's direction
  int next;       ///< the cell after it
};

/// A ray's course along one axis of the grid.
template <class Real>
class GridCourse {
 public:
  /// It starts `offset` from the origin of `count` cells.
  DROVES_INLINE GridCourse(int count, Real cell, Real offset, Real rate)
      : cell_(cell), offset_(offset), pace_(abs(rate) < Real(1e-20) ? 0 : 1 / rate), count_(count) {}

  /// From the cells [first, end).
  [[nodiscard]] DROVES_INLINE CellExit<Real> exit_from(int first, int end) const {
    const bool forward = pace_ > 0;
    const int edge = forward ? end : first;
    const bool endless = pace_ == 0 || edge <= 0 || edge >= count_;
    return {endless ? boundless<Real> : (static_cast<Real>(edge) * cell_ - offset_) * pace_, forward ? end - 1 : first,
            forward ? end : first - 1};
  }

 private:
  Real cell_, offset_, pace_;
  int count_;
};

template <class Real>
struct GroundHit {
  Real distance;
  Vec3<Real> normal;  ///< of any length
};

/// `over` is as above, and `wall` the normal of the side through which the ray has come over the piece's cells.
template <class Real>
DROVES_INLINE GroundHit<Real> hit_piece(const Terrain<Real>& terrain, const TerrainPiece<Real>& piece,
                                        const Ray<Real>& ray, Stretch<Real> over, Vec3<Real> wall) {
  const Real distance = distance_to_piece(terrain, piece, ray, over);
  const Vec3<Real> point = ray.at(over.enter);
  const bool is_wall = distance <= over.enter && terrain.height_on(piece, point.x, point.y) > point.z + Real(1e-4);
  if (is_wall) return {distance, wall};
  return {distance, {-piece.slope_x, -piece.slope_y, 1}};
}

/// Where a ray, given in W, meets the terrain, or the plane z = 0 if there is none; at most at `range`. It goes from
/// piece to piece, so level ground costs one turn however fine the grid is. Where the pieces are small, it crosses
/// ever larger squares of cells for as long as it stays above their peaks.
template <class Real>
DROVES_INLINE GroundHit<Real> hit_ground(const Terrain<Real>& terrain, const Ray<Real>& ray, Real range) {
  constexpr int least_level = 2;
  const auto [from, along] = ray;
  Stretch<Real> left{0, range};
  Vec3<Real> wall{0, 0, 1};
  left.keep_below(along.z, (terrain.exists() ? terrain.peak() : 0) - from.z);
  if (left.empty() || !terrain.exists()) return {left.hit_or(range), wall};

  const GridCourse<Real> along_x(terrain.columns, terrain.cell, from.x - terrain.origin_x, along.x);
  const GridCourse<Real> along_y(terrain.rows, terrain.cell, from.y - terrain.origin_y, along.y);
  int column = terrain.column_at(ray.at(left.enter).x);
  int row = terrain.row_at(ray.at(left.enter).y);
  int level = 0;
  // Rounding never turns the walk back, so it ends.
  const auto onward = [](int cell, int now, int last) { return clamp(cell, smaller(now, last), larger(now, last)); };
  for (;;) {
    const auto leave_by = [&](CellExit<Real> x, CellExit<Real> y) {
      return clamp(smaller(x.distance, y.distance), left.enter, left.leave);
    };
    CellExit<Real> x{}, y{};
    if (level > 0) {
      x = along_x.exit_from(column >> level << level, ((column >> level) + 1) << level);
      y = along_y.exit_from(row >> level << level, ((row >> level) + 1) << level);
      const Real lowest = from.z + along.z * (along.z < 0 ? leave_by(x, y) : left.enter);
      const bool clears = lowest > terrain.peak_at(level, column, row);
      level = clears ? smaller(level + 1, Terrain<Real>::most_levels - 1) : level > least_level ? level - 1 : 0;
      if (!clears && level > 0) continue;
    }
    if (level == 0) {
      const TerrainPiece<Real>* pieces = &terrain.pieces[terrain.cell_pieces[row * terrain.columns + column]];
      const TerrainPiece<Real> piece = fetch(*pieces);
      x = along_x.exit_from(piece.first_x, piece.end_x);
      y = along_y.exit_from(piece.first_y, piece.end_y);
      const Stretch<Real> over{left.enter, leave_by(x, y)};
      GroundHit<Real> hit = hit_piece(terrain, piece, ray, over, wall);
      if (piece.part != TerrainPiece<Real>::Part::whole) {
        const GroundHit<Real> other = hit_piece(terrain, fetch(pieces[1]), ray, over, wall);
        if (other.distance < hit.distance) hit = other;
        level = least_level;
      }
      if (hit.distance < boundless<Real>) return {smaller(hit.distance, range), hit.normal};
    }

    left.enter = leave_by(x, y);
    if (!(left.enter < left.leave)) return {range, wall};
    const Vec3<Real> crossing = ray.at(left.enter);
    const bool across_x = x.distance <= y.distance;
    wall = across_x ? Vec3<Real>{-along.x, 0, 0} : Vec3<Real>{0, -along.y, 0};
    column = across_x ? x.next : onward(terrain.column_at(crossing.x), column, x.last);
    row = across_x ? onward(terrain.row_at(crossing.y), row, y.last) : y.next;
  }
}

}  // namespace droves::kernels
