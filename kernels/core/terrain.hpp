#pragma once

#include "kernels/core/table.hpp"
#include "kernels/core/vector.hpp"

namespace droves::kernels {

/// A convex part of the terrain: the column under a plane, over a rectangle of cells or over half a cell. Cells in one
/// plane are merged, so a stair is one piece.
template <class Real>
struct alignas(16) TerrainPiece {
  enum class Part : std::int16_t { whole, below_diagonal, above_diagonal };

  Real height;  ///< at the corner (first_x, first_y) [m]
  Real slope_x, slope_y;
  /// The most by which the normal of a contact with its edges can lean from its own, as a tangent. Beside a drop there
  /// is no bound.
  Real lean;
  std::int16_t first_x, first_y, end_x, end_y;  ///< [cells]
  Part part;  ///< the half above a cell's diagonal is the piece after the half below it
};

/// The grid includes a ring of cells that stands for the level ground around it, and reaches out without end.
template <class Real>
struct Terrain {
  static constexpr int most_levels = 16;

  int columns = 0;  ///< 0 if there is no terrain
  int rows = 0;
  Real cell = 1;  ///< [m]
  Real inverse_cell = 1;
  Real origin_x = 0, origin_y = 0;
  Table<int> cell_pieces;  ///< (rows, columns): the first piece over each cell
  Table<TerrainPiece<Real>> pieces;
  Table<Real> peaks;  ///< for each level, the greatest height in each square of 2^level cells
  int first_peak[most_levels]{};
  Table<Vec3<Real>> starts;  ///< (rows of tiles, levels): the tiles' centres
  int levels = 1;
  int tile_draw = none;  ///< the sample that is a world's tile, if that is drawn

  [[nodiscard]] DROVES_INLINE bool exists() const { return columns > 0; }

  /// A NaN gives 0.
  [[nodiscard]] DROVES_INLINE int column_at(Real x) const { return index_at(x - origin_x, columns); }
  [[nodiscard]] DROVES_INLINE int row_at(Real y) const { return index_at(y - origin_y, rows); }
  [[nodiscard]] DROVES_INLINE Real x_of(int column) const { return origin_x + static_cast<Real>(column) * cell; }
  [[nodiscard]] DROVES_INLINE Real y_of(int row) const { return origin_y + static_cast<Real>(row) * cell; }

  /// Of the piece's plane, also beyond the piece.
  [[nodiscard]] DROVES_INLINE Real height_on(const TerrainPiece<Real>& piece, Real x, Real y) const {
    return piece.height + piece.slope_x * (x - x_of(piece.first_x)) + piece.slope_y * (y - y_of(piece.first_y));
  }

  [[nodiscard]] DROVES_INLINE TerrainPiece<Real> piece_at(Real x, Real y) const {
    const int index = cell_pieces[row_at(y) * columns + column_at(x)];
    const TerrainPiece<Real> piece = fetch(pieces[index]);
    const bool above =
        piece.part != TerrainPiece<Real>::Part::whole && y - y_of(piece.first_y) > x - x_of(piece.first_x);
    return above ? fetch(pieces[index + 1]) : piece;
  }

  /// The plane z = 0 if there is no terrain.
  [[nodiscard]] DROVES_INLINE Real height_at(Real x, Real y) const {
    return exists() ? height_on(piece_at(x, y), x, y) : 0;
  }

  /// The greatest height at a point and, if `reach` is not 0, in the cells within that distance along x and y.
  [[nodiscard]] DROVES_INLINE Real highest_around(Real x, Real y, Real reach) const {
    Real highest = height_at(x, y);
    for (int row = row_at(y - reach); reach > 0 && row <= row_at(y + reach); ++row) {
      for (int column = column_at(x - reach); column <= column_at(x + reach); ++column) {
        highest = larger(highest, peaks[row * columns + column]);
      }
    }
    return highest;
  }

  /// The greatest height in the square of 2^level cells that holds a cell.
  [[nodiscard]] DROVES_INLINE Real peak_at(int level, int x, int y) const {
    return peaks[first_peak[level] + (y >> level) * (((columns - 1) >> level) + 1) + (x >> level)];
  }

  /// The greatest of all.
  [[nodiscard]] DROVES_INLINE Real peak() const { return peaks[peaks.size - 1]; }

  /// At least the greatest height in a range of cells, ends included, from four lookups.
  [[nodiscard]] DROVES_INLINE Real peak_over(int first_x, int first_y, int last_x, int last_y) const {
    int level = 0;
    while ((last_x >> level) - (first_x >> level) > 1 || (last_y >> level) - (first_y >> level) > 1) ++level;
    const auto at = [&](int x, int y) { return peak_at(level, x, y); };
    return larger(larger(at(first_x, first_y), at(last_x, first_y)), larger(at(first_x, last_y), at(last_x, last_y)));
  }

 private:
  [[nodiscard]] DROVES_INLINE int index_at(Real offset, int count) const {
    const Real index = offset * inverse_cell;
    return index > 0 ? static_cast<int>(smaller(index, static_cast<Real>(count - 1))) : 0;
  }
};

}  // namespace droves::kernels
