#pragma once

#include "kernels/collision/gjk.hpp"
#include "kernels/collision/manifold.hpp"

// Where two convex solids touch. The normal comes from the distance between slightly smaller copies of them, which stay
// apart when the solids rest on each other or overlap a little; gaps and points come from the solids themselves.
namespace droves::kernels {

template <class Real>
struct Meeting {
  /// The manifold's features, and a last one for the middle of a fast solid.
  static constexpr int most_features = Manifold<Real>::features + 1;

  Mat3<Real> axes{};  ///< the first is the normal, towards A
  Manifold<Real> manifold{0, 1, 0};
  unsigned features = 0;  ///< a bit for each that is a contact
  Real radius_a = 0, radii = 0;
  Touch<Real> middle{};

  [[nodiscard]] DROVES_INLINE Touch<Real> touch(int feature) const {
    return feature < Manifold<Real>::features ? manifold[feature] : middle;
  }
  [[nodiscard]] DROVES_INLINE Real gap(int feature) const { return touch(feature).gap - radii; }
  /// Halfway between the surfaces.
  [[nodiscard]] DROVES_INLINE Vec3<Real> point(int feature) const {
    Vec3<Real> at = touch(feature).at;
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
struct Parting {
  Vec3<Real> normal;
  Real gap;  ///< between the cores
};

/// The normal of a face is exact, so it is taken unless the direction that was found parts the solids clearly more.
template <class Real>
DROVES_INLINE Parting<Real> choose_normal(const Hulls<Real>& hulls, const Convex<Real>& a, const Convex<Real>& b,
                                          const Side<Real>* sides, Vec3<Real> found) {
  Parting<Real> chosen{found, 0};
  Real best = -boundless<Real>;
  DROVES_DO_NOT_UNROLL
  for (int choice = 0; choice < 3; ++choice) {
    if (choice < 2 && sides[choice].corners < 3) continue;
    const Vec3<Real> normal = choice == 2 ? found : sides[choice].normal * Real(choice == 0 ? -1 : 1);
    const Real gap = gap_along(hulls, a, b, normal);
    // B's face has the edge on A's, so that rounding does not choose between two that lie flat on each other.
    const Real score = gap + Real(choice == 2 ? 0 : 1 + choice) * Real(2e-5);
    if (score > best) chosen = {normal, gap};
    best = larger(best, score);
  }
  return chosen;
}

/// Its headings turn with the smaller solid, whose outline mostly is the overlap's, and lie askew to its edges.
template <class Real>
DROVES_INLINE Manifold<Real> empty_manifold(const Mat3<Real>& axes, const Mat3<Real>& R, Real reach) {
  const bool x_lies_across = abs(R.transposed_times(axes.x).x) < Real(0.8);
  const Vec3<Real> edge = axes * (R * (x_lies_across ? Vec3<Real>{1, 0, 0} : Vec3<Real>{0, 1, 0}));
  const Real scale = inverse_sqrt(edge.y * edge.y + edge.z * edge.z);
  return {reach, (Real(0.8) * edge.y - Real(0.6) * edge.z) * scale, (Real(0.6) * edge.y + Real(0.8) * edge.z) * scale};
}

/// The point of an edge that is nearest to p, or p itself if the side is no edge.
template <class Real>
DROVES_INLINE Vec3<Real> onto_edge(const Side<Real>& side, Vec3<Real> p) {
  if (side.corners != 2) return p;
  const Vec3<Real> edge = side.corner[1] - side.corner[0];
  return side.corner[0] + edge * clamp(dot(p - side.corner[0], edge) / dot(edge, edge), Real(0), Real(1));
}

template <class Real>
DROVES_LARGE Meeting<Real> meet(const Hulls<Real>& hulls, const Convex<Real>& a, const Convex<Real>& b,
                                const Approach<Real>& approach) {
  const Real radii = a.radius + b.radius;
  Nearest<Real> nearest{};
  if (!find_direction(hulls, a, b, approach, nearest)) return {};

  const Vec3<Real> found = nearest.away * inverse_sqrt(dot(nearest.away, nearest.away));
  Side<Real> sides[2];
  a.side_towards(hulls, -found, sides[0]);
  b.side_towards(hulls, found, sides[1]);
  const Parting<Real> parting = choose_normal(hulls, a, b, sides, found);
  a.refine_side(-parting.normal, b, sides[0]);
  b.refine_side(parting.normal, a, sides[1]);

  const Mat3<Real> axes = axes_along(parting.normal);
  DROVES_DO_NOT_UNROLL
  for (Side<Real>& side : sides) {
    side.normal = axes * side.normal;
    if (side.corners == 1) side.corner[1] = side.corner[0];
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < larger(side.corners, 2); ++i) side.corner[i] = axes * side.corner[i];
  }
  const bool a_is_smaller = a.reach() <= b.reach() || b.form == Convex<Real>::Form::column;
  const Real closing = larger(-dot(approach.drift, parting.normal), Real(0));
  Manifold<Real> manifold = empty_manifold(axes, a_is_smaller ? a.R : b.R, radii + approach.margin + closing);
  if (lie_together(sides[0], sides[1])) offer_overlap(sides, manifold);

  // What the sides miss, as a ball or two crossing edges do, is one point.
  const Real level_a = dot(a.support(hulls, -parting.normal, 0), parting.normal);
  if (parting.gap < manifold.least_gap() - Real(2e-4) || manifold.distinct() == 0) {
    const Vec3<Real> at = onto_edge(sides[0], axes * nearest.on_a);
    manifold.offer({{level_a, at.y, at.z}, parting.gap});
  }

  // A hit on its rim can whirl a small solid through a thin one, unless its middle is stopped too.
  Touch<Real> middle{axes * (a_is_smaller ? a.centre : b.centre), parting.gap};
  const Real behind =
      a_is_smaller ? middle.at.x - a.inner_radius() - level_a : level_a - parting.gap - middle.at.x - b.inner_radius();
  middle.gap += behind;
  middle.at.x = a_is_smaller ? level_a + behind : level_a;
  const bool may_whirl = behind > Real(1e-3) && closing > larger(middle.gap - radii, behind);
  return {axes,     manifold, manifold.distinct() | (may_whirl ? 1U << Manifold<Real>::features : 0),
          a.radius, radii,    middle};
}

}  // namespace droves::kernels
