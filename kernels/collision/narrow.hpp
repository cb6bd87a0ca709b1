#pragma once

#include "kernels/collision/gjk.hpp"
#include "kernels/collision/manifold.hpp"

// Where two convex solids touch. The normal comes from the distance between slightly smaller copies of them, which stay
// apart when the solids rest on each other or overlap a little; gaps and points come from the solids themselves.
namespace droves::kernels {

template <class Real>
struct ContactPatch {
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
  Real margin;           ///< in any direction [m]
  Vec3<Real> drift;      ///< of A against B [m]
  Real rotation_margin;  ///< the part of the margin that is for their turning [m]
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
  const Vec3<Real> guess = b.way_to(a.centre);

  // A fast pair is first tried along its whole path, or the plane between them now would be a wall in their way.
  bool swept = travel > approach.margin;
  Real shrink = radii > 0 ? 0 : smaller(Real(1e-3), Real(0.05) * smaller(a.reach(), b.reach()));
  DROVES_DO_NOT_UNROLL
  for (int attempt = 0; attempt < tries; ++attempt) {
    const Real far = radii + (swept ? approach.rotation_margin + Real(5e-4) : approach.margin + travel + 4 * shrink);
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
struct SeparatingPlane {
  Vec3<Real> normal;
  Real gap;        ///< between the cores
  Real slack = 0;  ///< by how much they may overlap before they count as touching
};

/// Chooses among the planes that part two solids. At an edge there are several, and any of them keeps the solids apart.
/// So one that they only graze is preferred to one that would stop them: what slides or rolls over the seam between
/// two flush bodies meets no wall there.
template <class Real>
class PlaneChoice {
 public:
  DROVES_INLINE PlaneChoice(const Convex<Real>& a, const Convex<Real>& b, Vec3<Real> drift)
      : drift_(drift),
        radii_(a.radius + b.radius),
        grazing_(smaller(Real(2.5e-4), Real(0.02) * smaller(a.reach(), b.reach()))) {}

  /// A plane that parts them best now. Of two, the one is taken whose gap with its `advantage` is wider; only a face
  /// has one.
  DROVES_INLINE void offer_nearest(SeparatingPlane<Real> plane, Real advantage) {
    if (!(plane.gap + advantage > best_score_)) return;
    nearest_ = plane;
    nearest_is_face_ = advantage > 0;
    best_score_ = plane.gap + advantage;
  }

  /// The plane of a face that they may pass along.
  DROVES_INLINE void offer_face(SeparatingPlane<Real> plane) {
    if (least_gap(plane) > least_gap(widest_)) widest_ = plane;
    if (plane.gap - radii_ > -grazing_ && dot(plane.normal, nearest_.normal) < Real(0.7)) at_edges_ = true;
  }

  [[nodiscard]] DROVES_INLINE Vec3<Real> nearest_normal() const { return nearest_.normal; }

  [[nodiscard]] DROVES_INLINE SeparatingPlane<Real> chosen() const {
    // A face must be clearly better than another. The way round an edge is a bump, however slight.
    constexpr Real clearly = Real(6e-5);  // [m]
    const Real advantage = nearest_is_face_ ? -clearly : clearly;
    if (least_gap(widest_) > -grazing_ && least_gap(nearest_) < smaller(least_gap(widest_), Real(0)) + advantage &&
        dot(drift_, nearest_.normal - widest_.normal) < 0)
      return widest_;
    // Where only their edges meet, it shows which face holds once they have moved into each other a little.
    return {nearest_.normal, nearest_.gap, at_edges_ && radii_ == 0 && nearest_.gap > -grazing_ ? grazing_ : 0};
  }

 private:
  /// Within the step.
  [[nodiscard]] DROVES_INLINE Real least_gap(const SeparatingPlane<Real>& plane) const {
    return plane.gap - radii_ + smaller(dot(drift_, plane.normal), Real(0));
  }

  Vec3<Real> drift_;
  Real radii_;
  Real grazing_;  ///< the deepest overlap that counts as grazing [m]
  SeparatingPlane<Real> nearest_{};
  bool nearest_is_face_ = false;
  Real best_score_ = -boundless<Real>;
  SeparatingPlane<Real> widest_{{}, -boundless<Real>};
  bool at_edges_ = false;
};

/// Finds the plane of contact and the sides that the solids turn to it. `found` is the direction between their nearest
/// points.
template <class Real>
DROVES_INLINE SeparatingPlane<Real> find_separating_plane(const Hulls<Real>& hulls, const Convex<Real>& a,
                                                          const Convex<Real>& b, Vec3<Real> found, Vec3<Real> drift,
                                                          Side<Real>* sides) {
  PlaneChoice<Real> choice(a, b, drift);
  Vec3<Real> direction = found;
  // The sides towards `found`; at an edge, those around it; and last those of the plane that is chosen.
  DROVES_DO_NOT_UNROLL
  for (int turn = 0;; ++turn) {
    a.side_towards(hulls, -direction, sides[0]);
    b.side_towards(hulls, direction, sides[1]);
    if (turn == 2) break;
    SeparatingPlane<Real> faces[2]{{found, -boundless<Real>}, {found, -boundless<Real>}};
    DROVES_DO_NOT_UNROLL
    for (int k = 0; k < (turn == 0 ? 3 : 2); ++k) {
      if (k < 2 && sides[k].corners < 3) continue;
      const Vec3<Real> normal = k == 2 ? found : sides[k].normal * Real(k == 0 ? -1 : 1);
      const SeparatingPlane<Real> plane{normal, gap_along(hulls, a, b, normal)};
      if (k == 0) faces[0] = plane;
      if (k == 1) faces[1] = plane;
      // The normal of a face is exact, so it is taken unless `found` parts the solids clearly more. B's face has the
      // edge on A's, so that rounding does not choose between two that lie flat on each other.
      if (turn == 0) choice.offer_nearest(plane, Real(k == 2 ? 0 : 1 + k) * Real(2e-5));
    }
    if (b.is_piece()) break;
    choice.offer_face(faces[1]);
    choice.offer_face(faces[0]);
    if (turn == 0) {
      const Vec3<Real> face = faces[1].gap >= faces[0].gap ? faces[1].normal : faces[0].normal;
      const Vec3<Real> around = found - face * dot(found, face);
      if (dot(around, around) < Real(1e-5)) break;
      direction = around * inverse_sqrt(dot(around, around));
    } else {
      const Vec3<Real> normal = choice.chosen().normal;
      direction = within(normal - choice.nearest_normal(), Real(0)) ? found : normal;
    }
  }
  return choice.chosen();
}

/// Whether a point that moves along `path` for ever comes into the box around a solid.
template <class Real>
DROVES_INLINE bool heads_into(const Convex<Real>& solid, Vec3<Real> point, Vec3<Real> path) {
  if (solid.is_piece()) return true;
  const Vec3<Real> p = solid.R.transposed_times(point - solid.centre);
  const Vec3<Real> d = solid.R.transposed_times(path);
  Real enters = 0;
  Real leaves = boundless<Real>;
  const auto cross_slab = [&](Real at, Real speed, Real half) {
    const Real ahead = speed < 0 ? at : -at;
    const Real pace = 1 / larger(abs(speed), Real(1e-12));
    enters = larger(enters, (ahead - half - solid.radius) * pace);
    leaves = smaller(leaves, (ahead + half + solid.radius) * pace);
  };
  cross_slab(p.x, d.x, solid.half_sizes.x);
  cross_slab(p.y, d.y, solid.half_sizes.y);
  cross_slab(p.z, d.z, solid.half_sizes.z);
  return enters <= leaves;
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
DROVES_LARGE ContactPatch<Real> narrow_phase(const Hulls<Real>& hulls, const Convex<Real>& a, const Convex<Real>& b,
                                             const Approach<Real>& approach) {
  const Real radii = a.radius + b.radius;
  Nearest<Real> nearest{};
  if (!find_direction(hulls, a, b, approach, nearest)) return {};

  const Vec3<Real> found = nearest.away * inverse_sqrt(dot(nearest.away, nearest.away));
  Side<Real> sides[2];
  const SeparatingPlane<Real> plane = find_separating_plane(hulls, a, b, found, approach.drift, sides);
  a.refine_side(-plane.normal, b, sides[0]);
  b.refine_side(plane.normal, a, sides[1]);

  const Mat3<Real> axes = axes_along(plane.normal);
  DROVES_DO_NOT_UNROLL
  for (Side<Real>& side : sides) {
    side.normal = axes * side.normal;
    if (side.corners == 1) side.corner[1] = side.corner[0];
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < larger(side.corners, 2); ++i) side.corner[i] = axes * side.corner[i];
  }
  const bool a_is_smaller = a.reach() <= b.reach() || b.is_piece();
  const Real closing = larger(-dot(approach.drift, plane.normal), Real(0));
  Manifold<Real> manifold = empty_manifold(axes, a_is_smaller ? a.R : b.R, radii + approach.margin + closing);
  if (lie_together(sides[0], sides[1])) offer_overlap(sides, manifold);

  // What the sides miss, as a ball or two crossing edges do, is one point.
  const Real level_a = dot(a.support(hulls, -plane.normal, 0), plane.normal);
  if (plane.gap < manifold.least_gap() - Real(2e-4) || manifold.distinct() == 0) {
    const Vec3<Real> at = onto_edge(sides[0], axes * nearest.on_a);
    manifold.offer({{level_a, at.y, at.z}, plane.gap});
  }

  // A hit on its rim can tip a small solid through a thin one, unless its middle is stopped too. That is no
  // contact where the middle passes the other by.
  Touch<Real> middle{axes * (a_is_smaller ? a.centre : b.centre), plane.gap};
  const Real behind =
      a_is_smaller ? middle.at.x - a.inner_radius() - level_a : level_a - plane.gap - middle.at.x - b.inner_radius();
  middle.gap += behind;
  middle.at.x = a_is_smaller ? level_a + behind : level_a;
  const bool may_tip_through = behind > Real(1e-3) && closing > larger(middle.gap - radii, behind) &&
                               heads_into(a_is_smaller ? b : a, a_is_smaller ? a.centre : b.centre,
                                          approach.drift * Real(a_is_smaller ? 1 : -1));
  return {axes,
          manifold,
          manifold.distinct() | (may_tip_through ? 1U << Manifold<Real>::features : 0),
          a.radius,
          radii - plane.slack,
          middle};
}

}  // namespace droves::kernels
