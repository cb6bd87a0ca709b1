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

/// Where a ray leaves a piece's cells along one axis of the grid.
template <class Real>
struct CellExit {
  Real distance;  ///< `boundless` if it never does
  int last;       ///< the last of those cells in the ray's direction
  int next;       ///< the cell after it
};

/// The cells are [first, end) of `count`, and the ray starts `offset` from the grid's origin.
template <class Real>
DROVES_INLINE CellExit<Real> exit_from(int first, int end, int count, Real cell, Real offset, Real rate) {
  const bool forward = rate > 0;
  const int edge = forward ? end : first;
  const bool endless = rate == 0 || edge == (forward ? count : 0);
  const Real distance = endless ? boundless<Real> : (static_cast<Real>(edge) * cell - offset) / rate;
  return {distance, forward ? end - 1 : first, forward ? end : first - 1};
}

/// How far a ray, given in W, goes before it meets the terrain, or the plane z = 0 if there is none; at most `range`.
/// It goes from piece to piece, so level ground costs one turn however fine the grid is.
template <class Real>
DROVES_INLINE Real distance_to_ground(const Terrain<Real>& terrain, const Ray<Real>& ray, Real range) {
  const auto [from, along] = ray;
  Stretch<Real> left{0, range};
  const Real top = terrain.exists() ? terrain.peak_over(0, 0, terrain.columns - 1, terrain.rows - 1) : 0;
  left.keep_below(along.z, top - from.z);
  if (left.empty() || !terrain.exists()) return left.hit_or(range);

  int column = terrain.column_at(ray.at(left.enter).x);
  int row = terrain.row_at(ray.at(left.enter).y);
  // Rounding never turns the walk back, so it ends.
  const auto onward = [](int cell, int now, int last) { return clamp(cell, smaller(now, last), larger(now, last)); };
  for (;;) {
    const TerrainPiece<Real>* pieces = &terrain.pieces[terrain.cell_pieces[row * terrain.columns + column]];
    const TerrainPiece<Real> piece = fetch(*pieces);
    const CellExit<Real> x =
        exit_from(piece.first_x, piece.end_x, terrain.columns, terrain.cell, from.x - terrain.origin_x, along.x);
    const CellExit<Real> y =
        exit_from(piece.first_y, piece.end_y, terrain.rows, terrain.cell, from.y - terrain.origin_y, along.y);
    const Stretch<Real> over{left.enter, clamp(smaller(x.distance, y.distance), left.enter, left.leave)};

    Real hit = boundless<Real>;
    DROVES_DO_NOT_UNROLL
    for (int half = piece.part == TerrainPiece<Real>::Part::whole ? 0 : 1; half >= 0; --half) {
      hit = smaller(hit, distance_to_piece(terrain, fetch(pieces[half]), ray, over));
    }
    if (hit < boundless<Real> || !(over.leave < left.leave)) return smaller(hit, range);

    left.enter = over.leave;
    const Vec3<Real> crossing = ray.at(left.enter);
    const bool across_x = x.distance <= y.distance;
    column = across_x ? x.next : onward(terrain.column_at(crossing.x), column, x.last);
    row = across_x ? onward(terrain.row_at(crossing.y), row, y.last) : y.next;
  }
}

}  // namespace droves::kernels
