#pragma once

#include "kernels/collision/gjk.hpp"
#include "kernels/collision/manifold.hpp"

// Where two convex solids touch. The normal comes from the distance between slightly smaller copies of them, which stay
// apart when the solids rest on each other or overlap a little; gaps and points come from the solids themselves.
namespace droves::kernels {

template <class Real>
struct Meeting {
  Mat3<Real> axes{};  ///< the first is the normal, towards A
  Manifold<Real> manifold{0, 1, 0};
  unsigned features = 0;  ///< a bit for each of the manifold's that is a contact
  Real radius_a = 0, radii = 0;

  [[nodiscard]] DROVES_INLINE Real gap(int feature) const { return manifold[feature].gap - radii; }
  /// Halfway between the surfaces.
  [[nodiscard]] DROVES_INLINE Vec3<Real> point(int feature) const {
    Vec3<Real> at = manifold[feature].at;
    at.x -= radius_a + gap(feature) / 2;
    return axes.transposed_times(at);
  }
};

/// How two solids may come nearer within a step.
template <class Real>
struct Approach {
  Real margin;       ///< in any direction [m]
  Vec3<Real> drift;  ///< of A against B [m]
  Real whirl;        ///< the part of the margin that is for their turning [m]
};

/// The gap between the cores along a unit direction towards A. No direction gives more than the distance.
template <class Real>
DROVES_INLINE Real gap_along(const Hulls<Real>& hulls, const Convex<Real>& a, const Convex<Real>& b,
                             Vec3<Real> normal) {
  return dot(a.support(hulls, -normal, 0) - b.support(hulls, normal, 0), normal);
}

/// The nearest points of ever smaller copies, or nothing if the solids are out of each other's reach or pass each other
/// by. One call of the search serves all tries, as its code is large.
template <class Real>
DROVES_INLINE bool find_direction(const Hulls<Real>& hulls, const Convex<Real>& a, const Convex<Real>& b,
                                  const Approach<Real>& approach, Nearest<Real>& nearest) {
  constexpr int tries = 5;
  const Real radii = a.radius + b.radius;
  const Real travel = norm(approach.drift);
  const Vec3<Real> between = a.centre - b.centre;
  const bool on_column = b.form == Convex<Real>::Form::column;
  const Vec3<Real> guess = on_column || within(between, Real(1e-9)) ? b.top_normal() : between;

  // A fast pair is first tried along its whole path, or the plane between them now would be a wall in their way.
  bool swept = travel > approach.margin;
  Real shrink = radii > 0 ? 0 : smaller(Real(1e-3), Real(0.05) * smaller(a.reach(), b.reach()));
  DROVES_DO_NOT_UNROLL
  for (int attempt = 0; attempt < tries; ++attempt) {
    const Real far = radii + (swept ? approach.whirl + Real(5e-4) : approach.margin + travel + 4 * shrink);
    nearest = nearest_points(hulls, a, b, swept ? 0 : shrink, swept ? approach.drift : Vec3<Real>{}, far, guess);
    if (nearest.apart && dot(nearest.away, nearest.away) > far * far) return false;
    if (nearest.apart && !swept) return true;
    if (!swept) shrink = larger(4 * shrink, Real(2e-3));
    swept = false;
  }
  nearest = {false, guess, a.centre};
  return true;
}

template <class Real>
DROVES_LARGE Meeting<Real> meet(const Hulls<Real>& hulls, const Convex<Real>& a, const Convex<Real>& b,
                                const Approach<Real>& approach) {
  const Real radii = a.radius + b.radius;
  Nearest<Real> nearest{};
  if (!find_direction(hulls, a, b, approach, nearest)) return {};

  // The normal of a face is exact, so it is taken unless the direction that was found parts them clearly more.
  const Vec3<Real> found = nearest.away * inverse_sqrt(dot(nearest.away, nearest.away));
  Side<Real> sides[2];
  a.side_towards(hulls, -found, sides[0]);
  b.side_towards(hulls, found, sides[1]);
  Vec3<Real> normal = found;
  Real gap = 0;
  Real best = -boundless<Real>;
  DROVES_DO_NOT_UNROLL
  for (int choice = 0; choice < 3; ++choice) {
    if (choice < 2 && sides[choice].corners < 3) continue;
    const Vec3<Real> candidate = choice == 2 ? found : sides[choice].normal * Real(choice == 0 ? -1 : 1);
    const Real candidate_gap = gap_along(hulls, a, b, candidate);
    // B's face has the edge on A's, so that rounding does not choose between two that lie flat on each other.
    const Real score = candidate_gap + Real(choice == 2 ? 0 : 1 + choice) * Real(2e-5);
    if (score <= best) continue;
    best = score;
    gap = candidate_gap;
    normal = candidate;
  }

  // The headings turn with the smaller solid, whose outline mostly is the overlap's, and lie askew to its edges.
  const Mat3<Real> axes = axes_along(normal);
  const Mat3<Real>& R = a.reach() <= b.reach() ? a.R : b.R;
  const Vec3<Real> own_normal = R.transposed_times(normal);
  const Vec3<Real> edge = axes * (R * (abs(own_normal.x) < Real(0.8) ? Vec3<Real>{1, 0, 0} : Vec3<Real>{0, 1, 0}));
  const Real scale = inverse_sqrt(edge.y * edge.y + edge.z * edge.z);
  const Real closing = larger(-dot(approach.drift, normal), Real(0));
  Manifold<Real> manifold(radii + approach.margin + closing, (Real(0.8) * edge.y - Real(0.6) * edge.z) * scale,
                          (Real(0.6) * edge.y + Real(0.8) * edge.z) * scale);
  DROVES_DO_NOT_UNROLL
  for (Side<Real>& side : sides) {
    side.normal = axes * side.normal;
    if (side.corners == 1) side.corner[1] = side.corner[0];
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < larger(side.corners, 2); ++i) side.corner[i] = axes * side.corner[i];
  }
  if (lie_together(sides[0], sides[1])) offer_overlap(sides, manifold);

  // What the sides miss, as a ball or two crossing edges do, is one point.
  if (gap < manifold.least_gap() - Real(2e-4) || manifold.distinct() == 0) {
    Vec3<Real> at = axes * nearest.on_a;
    at.x = dot(a.support(hulls, -normal, 0), normal);
    manifold.offer({at, gap});
  }
  return {axes, manifold, manifold.distinct(), a.radius, radii};
}

}  // namespace droves::kernels
