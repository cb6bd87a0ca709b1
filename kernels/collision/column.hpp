#pragma once

#include "kernels/collision/convex.hpp"

// Points and segments against a column of terrain, in closed form. Points are taken from the middle of its top, and a
// segment is middle + t half, for t in [-1, 1].
namespace droves::kernels {

template <class Real>
struct OffColumn {
  Vec3<Real> normal;  ///< towards the point
  Real distance;
  bool on_top;  ///< the normal is the top's
  bool inside;  ///< or too near for a normal; the normal means nothing then
};

template <class Real>
struct SegmentPart {
  Real first, last;  ///< empty if first > last
};

template <class Real>
class ColumnDistance {
 public:
  DROVES_INLINE explicit ColumnDistance(const Convex<Real>& column) : column_(column), up_(column.top_normal()) {}

  [[nodiscard]] DROVES_INLINE Vec3<Real> up() const { return up_; }

  /// Whether p lies over the top, seen along its normal.
  [[nodiscard]] DROVES_INLINE bool lies_over(Vec3<Real> p) const { return covers(foot(p)); }

  [[nodiscard]] DROVES_INLINE OffColumn<Real> of(Vec3<Real> p) const {
    constexpr Real touching = Real(1e-5);  // [m]
    const Real height = dot(p, up_);
    if (height > touching ? lies_over(p) : covers(p)) return {up_, height, true, height <= touching};

    // Each edge of the top stands for the wall beneath it too.
    Vec3<Real> away{};
    Real square = boundless<Real>;
    DROVES_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Vec3<Real> from = p - corner(i);
      const Vec3<Real> edge = corner((i + 1) % 4) - corner(i);
      const Real level_along = from.x * edge.x + from.y * edge.y;
      const Real level_square = edge.x * edge.x + edge.y * edge.y + Real(1e-30);
      const Real beside = clamp(level_along / level_square, Real(0), Real(1));
      const bool below = from.z <= edge.z * beside;
      const Real above = clamp((level_along + from.z * edge.z) / (level_square + edge.z * edge.z), Real(0), Real(1));
      Vec3<Real> off = from - edge * (below ? beside : above);
      if (below) off.z = 0;
      if (dot(off, off) < square) away = off;
      square = smaller(square, dot(off, off));
    }
    // The top's normal is exact, so it is taken unless the edge is clearly farther than the top's plane.
    const Real distance = sqrt(square);
    const bool on_top = distance < height + Real(4e-5);
    return {on_top ? up_ : away * (1 / larger(distance, touching)), on_top ? height : distance, on_top,
            distance < touching};
  }

  /// The t at which a segment comes nearest to an edge of the top or of a wall.
  [[nodiscard]] DROVES_INLINE Real nearest_to_edges(Vec3<Real> middle, Vec3<Real> half) const {
    const Real half_square = dot(half, half);
    Real nearest = 0;
    Real least = boundless<Real>;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < 8; ++i) {
      const Vec3<Real> start = corner(i % 4);
      const Vec3<Real> edge = i < 4 ? corner((i + 1) % 4) - start : Vec3<Real>{0, 0, -column_.half_sizes.z};
      const Vec3<Real> from = middle - start;
      const Vec3<Real> across = cross(half, edge);
      const Real on_line =
          clamp(dot(cross(edge, from), across) / (dot(across, across) + Real(1e-30)), Real(-1), Real(1));
      const Real s = clamp(dot(from + half * on_line, edge) / (dot(edge, edge) + Real(1e-30)), Real(0), Real(1));
      const Real t = clamp(dot(edge * s - from, half) / half_square, Real(-1), Real(1));
      const Vec3<Real> off = from + half * t - edge * s;
      if (dot(off, off) < least) nearest = t;
      least = smaller(least, dot(off, off));
    }
    return nearest;
  }

  /// The least distance on a path, or 0 or less if it ends inside.
  [[nodiscard]] DROVES_INLINE Real least_along(Vec3<Real> start, Vec3<Real> path) const {
    const Vec3<Real> half = path * Real(0.5);
    const Real at_edge = nearest_to_edges(start + half, half);
    Real least = boundless<Real>;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < 3; ++i) least = smaller(least, of(start + half * (i == 1 ? 1 + at_edge : Real(i))).distance);
    return least;
  }

  /// The part of a segment that lies over the top.
  [[nodiscard]] DROVES_INLINE SegmentPart<Real> part_over(Vec3<Real> middle, Vec3<Real> half) const {
    middle = foot(middle);
    half = foot(half);
    SegmentPart<Real> part{-1, 1};
    const auto keep = [&](Real room, Real rate) {  // where room + rate t >= 0
      const Real bound = -room / (abs(rate) < Real(1e-20) ? Real(1e-20) : rate);
      const bool falls = rate <= Real(-1e-20);
      part = {falls ? part.first : larger(part.first, bound), falls ? smaller(part.last, bound) : part.last};
    };
    const Vec3<Real> size = column_.half_sizes;
    keep(size.x + middle.x, half.x);
    keep(size.x - middle.x, -half.x);
    keep(size.y + middle.y, half.y);
    keep(size.y - middle.y, -half.y);
    if (column_.hull != none) keep(within_diagonal(middle), within_diagonal(half));
    return part;
  }

  /// Whether all of a box lies over the top, and still does if it moves by `slack`.
  [[nodiscard]] DROVES_INLINE bool lies_all_over(Vec3<Real> middle, const Mat3<Real>& R, Vec3<Real> half_sizes,
                                                 Real slack) const {
    const Vec3<Real> size = column_.half_sizes;
    Vec3<Real> room{size.x - slack, size.y - slack,
                    column_.hull == none ? 0 : -slack * (size.x + size.y)};  // z is for the diagonal
    const auto take = [&](Vec3<Real> half) {
      const Vec3<Real> seen = foot(half);
      room = room - Vec3<Real>{abs(seen.x), abs(seen.y), abs(within_diagonal(seen))};
    };
    take(Vec3<Real>{R.x.x, R.y.x, R.z.x} * half_sizes.x);
    take(Vec3<Real>{R.x.y, R.y.y, R.z.y} * half_sizes.y);
    take(Vec3<Real>{R.x.z, R.y.z, R.z.z} * half_sizes.z);
    middle = foot(middle);
    return abs(middle.x) <= room.x && abs(middle.y) <= room.y && within_diagonal(middle) >= -room.z;
  }

  /// Whether a box has points that are less than `reach` above the top's plane, and within `slack` of lying over the
  /// top. It may say so wrongly, as it takes the smaller box around those points.
  [[nodiscard]] DROVES_INLINE bool may_come_over(Vec3<Real> middle, const Mat3<Real>& R, Vec3<Real> half_sizes,
                                                 Real reach, Real slack) const {
    const Vec3<Real> rises = scaled(R.transposed_times(up_), half_sizes);
    const Real lowest = dot(middle, up_) - abs(rises.x) - abs(rises.y) - abs(rises.z);
    // What is sunk in belongs to the piece straight above it.
    slack += larger(-lowest, Real(0)) * (abs(column_.slope_x) + abs(column_.slope_y));
    const Vec3<Real> size = column_.half_sizes;
    Vec3<Real> room{size.x + slack, size.y + slack, slack * (size.x + size.y)};  // z is for the diagonal
    const auto cut = [&](Vec3<Real> half, Real rise) {
      const Real share = smaller((reach - lowest) / (2 * abs(rise) + Real(1e-20)), Real(1));
      middle = middle + half * (rise > 0 ? share - 1 : 1 - share);
      const Vec3<Real> kept = foot(half * share);
      room = room + Vec3<Real>{abs(kept.x), abs(kept.y), abs(within_diagonal(kept))};
    };
    cut(Vec3<Real>{R.x.x, R.y.x, R.z.x} * half_sizes.x, rises.x);
    cut(Vec3<Real>{R.x.y, R.y.y, R.z.y} * half_sizes.y, rises.y);
    cut(Vec3<Real>{R.x.z, R.y.z, R.z.z} * half_sizes.z, rises.z);
    middle = foot(middle);
    return lowest < reach && abs(middle.x) <= room.x && abs(middle.y) <= room.y && within_diagonal(middle) >= -room.z;
  }

 private:
  [[nodiscard]] DROVES_INLINE Vec3<Real> foot(Vec3<Real> p) const { return p - up_ * dot(p, up_); }

  /// A triangle has the corner before the one that it lacks twice.
  [[nodiscard]] DROVES_INLINE Vec3<Real> corner(int i) const {
    return column_.top_corner(i == column_.hull ? i - 1 : i);
  }

  /// Negative in the half that a triangle lacks.
  [[nodiscard]] DROVES_INLINE Real within_diagonal(Vec3<Real> p) const {
    const Real below = p.x * column_.half_sizes.y - p.y * column_.half_sizes.x;
    return column_.hull == none ? 0 : (column_.hull == 3 ? below : -below);
  }

  /// Seen from straight above.
  [[nodiscard]] DROVES_INLINE bool covers(Vec3<Real> p) const {
    return abs(p.x) <= column_.half_sizes.x && abs(p.y) <= column_.half_sizes.y && within_diagonal(p) >= 0;
  }

  const Convex<Real>& column_;
  Vec3<Real> up_;
};

}  // namespace droves::kernels
