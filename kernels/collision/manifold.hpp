#pragma once

#include "kernels/collision/convex.hpp"
#include "kernels/collision/features.hpp"

// The points at which two sides touch: where their outlines overlap, seen along the normal.
namespace droves::kernels {

/// A point of A's core, with the gap to B's. x is along the normal; y and z are across it.
template <class Real>
struct Touch {
  Vec3<Real> at;
  Real gap;
};

/// Keeps of all the points that it is offered the outermost along four headings, and the deepest. A point's feature is
/// its heading, so it stays the same when a corner slides over an edge, and at any speed of sliding.
template <class Real>
class Manifold {
 public:
  static constexpr int features = 5;

  /// Points with a gap over `reach` are left out. The first heading is (y, z), of unit length.
  DROVES_INLINE Manifold(Real reach, Real y, Real z) : reach_(reach), y_(y), z_(z) {
    DROVES_UNROLL
    for (int k = 0; k < features; ++k) {
      scores_[k] = -boundless<Real>;
      touches_[k] = {};
    }
  }

  DROVES_INLINE void offer(Touch<Real> touch) {
    if (!(touch.gap < reach_)) return;
    const Real first = touch.at.y * y_ + touch.at.z * z_;
    const Real second = touch.at.z * y_ - touch.at.y * z_;
    const Real outwards[features]{first, second, -first, -second, 0};
    DROVES_UNROLL
    for (int k = 0; k < features; ++k) {
      // A point that touches is preferred to one a little farther out that does not.
      const Real score = outwards[k] - 2 * touch.gap;
      if (score > scores_[k]) touches_[k] = touch;
      scores_[k] = larger(scores_[k], score);
    }
  }

  [[nodiscard]] DROVES_INLINE Real least_gap() const {
    return scores_[4] > -boundless<Real> ? touches_[4].gap : reach_;
  }

  /// A bit for each feature that adds a point of its own.
  [[nodiscard]] DROVES_INLINE unsigned distinct() const {
    if (!(scores_[0] > -boundless<Real>)) return 0;
    unsigned kept = 0;
    Real least = boundless<Real>;
    DROVES_UNROLL
    for (int k = 0; k < 4; ++k) {
      bool is_new = true;
      DROVES_UNROLL
      for (int j = 0; j < k; ++j) is_new = is_new && !within(touches_[k].at - touches_[j].at, Real(1e-5));
      kept |= is_new ? 1U << k : 0;
      least = smaller(least, touches_[k].gap);
    }
    return touches_[4].gap < least - clearly_lower<Real> ? kept | 16U : kept;
  }

  [[nodiscard]] DROVES_INLINE Touch<Real> operator[](int feature) const {
    Touch<Real> touch = touches_[0];
    DROVES_UNROLL
    for (int k = 1; k < features; ++k) touch = feature == k ? touches_[k] : touch;
    return touch;
  }

 private:
  Real reach_, y_, z_;
  Real scores_[features];
  Touch<Real> touches_[features];
};

/// How far along the normal a side lies, at the y and z of p. An edge is taken at its point nearest to p.
template <class Real>
DROVES_INLINE Real level_of(const Side<Real>& side, Vec3<Real> p) {
  const Vec3<Real> from = p - side.corner[0];
  if (side.corners > 2) return side.corner[0].x - (side.normal.y * from.y + side.normal.z * from.z) / side.normal.x;
  const Vec3<Real> edge = side.corner[1] - side.corner[0];
  return side.corner[0].x + edge.x * (from.y * edge.y + from.z * edge.z) / (edge.y * edge.y + edge.z * edge.z);
}

/// The part [first, last] of the segment from p to q that lies over a side; empty if first > last. Over an edge lies
/// what is between its ends.
template <class Real>
DROVES_INLINE void clip_segment(const Side<Real>& side, Vec3<Real> p, Vec3<Real> q, Real& first, Real& last) {
  // So that rounding does not decide about the outlines of equal boxes, which lie on each other [m].
  constexpr Real tolerance = Real(2e-5);
  const Real turn =
      cross(side.corner[1] - side.corner[0], side.corner[side.corners - 1] - side.corner[0]).x < 0 ? -1 : 1;
  first = 0;
  last = 1;
  Vec3<Real> from = side.corner[side.corners - 1];
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < side.corners; ++i) {
    const Vec3<Real> to = side.corner[i];
    Vec3<Real> inwards{0, to.y - from.y, to.z - from.z};
    if (side.corners > 2) inwards = Vec3<Real>{0, -inwards.z, inwards.y} * turn;
    inwards = inwards * inverse_sqrt(dot(inwards, inwards) + Real(1e-30));
    const Real at_p = dot(p - from, inwards) + tolerance;
    const Real at_q = dot(q - from, inwards) + tolerance;
    if (at_p < 0 && at_q < 0) last = -1;
    if (at_p < 0 && at_q >= 0) first = larger(first, at_p / (at_p - at_q));
    if (at_p >= 0 && at_q < 0) last = smaller(last, at_p / (at_p - at_q));
    from = to;
  }
}

/// Whether two sides, which are given in the axes of the contact, meet in more than a point.
template <class Real>
DROVES_INLINE bool lie_together(const Side<Real>& a, const Side<Real>& b) {
  const auto usable = [](const Side<Real>& side) {
    const Vec3<Real> edge = side.corner[1] - side.corner[0];
    return side.corners > 2 ? abs(side.normal.x) > Real(0.3)
                            : side.corners == 2 && abs(edge.x) < Real(0.95) * norm(edge);
  };
  if (!usable(a) || !usable(b)) return false;
  if (a.corners > 2 || b.corners > 2) return true;
  const Vec3<Real> first = a.corner[1] - a.corner[0];
  const Vec3<Real> second = b.corner[1] - b.corner[0];
  return abs(cross(first, second).x) < Real(0.05) * norm(first) * norm(second);
}

/// Offers the corners of the overlap: the ends of each side's edges, once they are cut to lie over the other side.
template <class Real>
DROVES_INLINE void offer_overlap(const Side<Real>* sides, Manifold<Real>& manifold) {
  DROVES_DO_NOT_UNROLL
  for (int own = 0; own < 2; ++own) {
    const Side<Real>& side = sides[own];
    const Side<Real>& other = sides[1 - own];
    if (side.corners > 2 && other.corners == 2) continue;
    if (own == 1 && side.corners == 2 && other.corners == 2) continue;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < (side.corners == 2 ? 1 : side.corners); ++i) {
      const Vec3<Real> p = side.corner[i];
      const Vec3<Real> q = side.corner[i + 1 < side.corners ? i + 1 : 0];
      Real first = 0;
      Real last = 0;
      clip_segment(other, p, q, first, last);
      DROVES_DO_NOT_UNROLL
      for (int end = 0; end < (first <= last ? 2 : 0); ++end) {
        const Vec3<Real> point = p + (q - p) * (end == 0 ? first : last);
        const Real level = level_of(other, point);
        manifold.offer(own == 0 ? Touch<Real>{point, point.x - level}
                                : Touch<Real>{{level, point.y, point.z}, level - point.x});
      }
    }
  }
}

}  // namespace droves::kernels
