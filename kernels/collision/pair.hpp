#pragma once

#include "kernels/collision/capsules.hpp"
#include "kernels/collision/moving_shape.hpp"
#include "kernels/collision/spheres.hpp"
#include "kernels/collision/surface.hpp"
#include "kernels/solver/contact_row.hpp"

// One pair of shapes against each other.
namespace droves::kernels {

/// Whether some axis of A shows that the boxes around two solids are more than `margin` apart.
template <class Real>
DROVES_INLINE bool parted_along_own_axis(const Convex<Real>& a, const Convex<Real>& b, Real margin) {
  const auto extent = [&](Vec3<Real> axis) {
    const Vec3<Real> in_b = b.R.transposed_times(axis);
    return abs(in_b.x) * b.half_sizes.x + abs(in_b.y) * b.half_sizes.y + abs(in_b.z) * b.half_sizes.z;
  };
  const Vec3<Real> between = a.R.transposed_times(b.centre - a.centre);
  const Real room = margin + a.radius + b.radius;
  return abs(between.x) > a.half_sizes.x + extent({a.R.x.x, a.R.y.x, a.R.z.x}) + room ||
         abs(between.y) > a.half_sizes.y + extent({a.R.x.y, a.R.y.y, a.R.z.y}) + room ||
         abs(between.z) > a.half_sizes.z + extent({a.R.x.z, a.R.y.z, a.R.z.z}) + room;
}

/// Two shapes, in a frame with world axes at the centre of the smaller, where rounding is least.
template <class Real>
struct PlacedPair {
  MovingShape<Real> a, b;
  Vec3<Real> from_a;  ///< the frame's origin, from that of a's tree
  Vec3<Real> from_b;
  bool surged = false;
  Spatial<Real> surge{};  ///< as `sweep`, for their surges

  /// `origin_b` is that of b's tree, from a's.
  DROVES_INLINE PlacedPair(const MovingShape<Real>& first, const MovingShape<Real>& second, Vec3<Real> origin_b)
      : a(first), b(second) {
    const bool at_a = norm(a.geometry->half_sizes) <= norm(b.geometry->half_sizes);
    from_a = at_a ? a.pose.position : b.pose.position + origin_b;
    from_b = at_a ? a.pose.position - origin_b : b.pose.position;
  }

  /// From a team's scratch.
  DROVES_INLINE PlacedPair(const Model<Real>& model, const World<Real>& world, ShapePair pair)
      : PlacedPair({model, world, pair.a}, {model, world, pair.b},
                   world.between_origins(model.shapes[pair.a].tree, model.shapes[pair.b].tree)) {
    if (world.surged()) set_surges(world.body_surge(a.info.body), world.body_surge(b.info.body));
  }

  /// Those of their bodies.
  DROVES_INLINE void set_surges(const Spatial<Real>& of_a, const Spatial<Real>& of_b) {
    surged = true;
    surge = relative(a.sweep_of(of_a), b.sweep_of(of_b));
  }

  [[nodiscard]] DROVES_INLINE Convex<Real> first() const { return a.convex(a.pose.position - from_a); }
  [[nodiscard]] DROVES_INLINE Convex<Real> second() const { return b.convex(b.pose.position - from_b); }
  [[nodiscard]] DROVES_INLINE Vec3<Real> velocity_at(Vec3<Real> p) const {
    return at_point(a.velocity, from_a + p) - at_point(b.velocity, from_b + p);
  }
  [[nodiscard]] DROVES_INLINE Spatial<Real> relative(Spatial<Real> first, Spatial<Real> second) const {
    return {at_point(first, from_a) - at_point(second, from_b), first.angular - second.angular};
  }
  /// How the space that the first takes up moves against that of the second, about the frame's origin.
  [[nodiscard]] DROVES_INLINE Spatial<Real> sweep() const {
    return relative(a.sweep_of(a.velocity), b.sweep_of(b.velocity));
  }
  [[nodiscard]] DROVES_INLINE Approach<Real> approach(const Model<Real>& model, Spatial<Real> sweep) const {
    const Real size = smaller(norm(a.geometry->half_sizes), norm(b.geometry->half_sizes));
    const Real rotation_margin = look_ahead<Real> * model.h * norm(sweep.angular) * size;
    return {model.contact_margin + rotation_margin, sweep.linear * (look_ahead<Real> * model.h), rotation_margin};
  }
  /// As Contact::falling. A free body that hardly rises or sinks is taken to rest on something.
  [[nodiscard]] DROVES_INLINE Real falling(const Model<Real>& model, Vec3<Real> gravity) const {
    const auto falls = [&](const MovingShape<Real>& shape) {
      const Real along_gravity = dot(at_point(shape.velocity, shape.pose.position), gravity);
      return Real(model.trees[shape.info.tree].free() &&
                  abs(along_gravity) > resting_speed(model, gravity) * norm(gravity));
    };
    return a.info.tree == b.info.tree ? 0 : falls(a) - falls(b);
  }

  /// Whether the boxes around them may come to touch.
  [[nodiscard]] DROVES_INLINE bool boxes_may_touch(const Model<Real>& model) const {
    const Approach<Real> foreseen = approach(model, sweep());
    Real margin = foreseen.margin + norm(foreseen.drift);
    if (surged) {
      const Approach<Real> more = approach(model, surge);
      margin += more.rotation_margin + norm(more.drift);
    }
    return !parted_along_own_axis(first(), second(), margin) && !parted_along_own_axis(second(), first(), margin);
  }
};

/// The narrow phase of a pair, and the contacts that it gives.
template <class Real>
class PairContacts {
 public:
  /// There are none unless they are `wanted`. `curvature(shape, p)` is the `path_curvature` of either one's body.
  template <class Curvature>
  DROVES_INLINE PairContacts(const Model<Real>& model, const PlacedPair<Real>& placed, ShapePair pair,
                             Vec3<Real> gravity, bool wanted, Curvature curvature)
      : placed_(placed),
        pair_(pair),
        spheres_(placed.a.geometry->kind == ShapeKind::sphere && placed.b.geometry->kind == ShapeKind::sphere),
        sweep_(placed.sweep()) {
    if (!wanted) return;
    const Surface<Real> surface =
        combine(model, placed.a.geometry->surface, placed.b.geometry->surface, pair.unset_surface);
    common_ = contact_between(placed.a.info.body, placed.b.info.body, surface,
                              placed.a.velocity.angular - placed.b.velocity.angular);
    if (surface.restitution > 0) common_.falling = placed.falling(model, gravity);
    find_patch(model);
    if (patch_.features == 0) return;
    bend_ = bend(curvature) * (model.h / 2);
    const unsigned found = patch_.features;
    DROVES_DO_NOT_UNROLL
    for (int feature = 0; found >> feature != 0; ++feature) {
      if ((found >> feature & 1U) == 0) continue;
      const Real surge = dot(patch_.axes.x, at_point(placed.surge, patch_.point(feature)));
      if (!may_touch(model, patch_.gap(feature), contact(feature).at.velocity.x + smaller(surge, Real(0))))
        patch_.features &= ~(1U << feature);
    }
    rows_ = count_ones(patch_.features) * rows_for(surface);
  }

  [[nodiscard]] DROVES_INLINE int rows() const { return rows_; }

  template <class Take>
  DROVES_INLINE void for_each_contact(Take take) const {
    DROVES_DO_NOT_UNROLL
    for (unsigned left = patch_.features; left != 0; left &= left - 1) take(contact(lowest_bit(left)));
  }

 private:
  DROVES_INLINE void find_patch(const Model<Real>& model) {
    if (spheres_) {
      const Vec3<Real> drift =
          at_point(placed_.a.velocity, placed_.a.pose.position) - at_point(placed_.b.velocity, placed_.b.pose.position);
      patch_ = collide_spheres(model, placed_.first(), placed_.second(), drift, common_);
      // Within one tree, impulses at two points would change its angular momentum.
      if (placed_.a.info.tree == placed_.b.info.tree) common_.other_shift = {};
      return;
    }
    // With a surge, the motion is taken that finds more points.
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < (placed_.surged ? 2 : 1); ++i) {
      const Approach<Real> approach = placed_.approach(model, sweep_ + placed_.surge * Real(i));
      ContactPatch<Real> found;
      if (!collide_capsules(placed_.first(), placed_.second(), approach, found))
        found = narrow_phase(model.hulls, placed_.first(), placed_.second(), approach);
      if (count_ones(found.features) > count_ones(patch_.features)) patch_ = found;
    }
  }

  /// A hand moves on an arc during a step, and what it holds on a straight line. Friction must make up for that, or the
  /// thing creeps outwards although no velocity shows it. Returns that acceleration along the contact's tangents.
  template <class Curvature>
  [[nodiscard]] DROVES_INLINE Vec3<Real> bend(Curvature curvature) const {
    const Vec3<Real> touch = (patch_.point(0) + patch_.point(1) + patch_.point(2) + patch_.point(3)) * Real(0.25);
    const auto of = [&](const MovingShape<Real>& shape, Vec3<Real> from_origin) {
      // It is taken at the centre of the smaller. A larger one that is round may roll, and then its axis counts.
      const Vec3<Real> centre = shape.pose.position - from_origin;
      const bool rolls = shape.is_round() && !within(centre, Real(0));
      const Vec3<Real> at = rolls ? touch + patch_.axes.x * dot(centre - touch, patch_.axes.x) : Vec3<Real>{};
      return curvature(shape, from_origin + at);
    };
    const Vec3<Real> both = patch_.axes * (of(placed_.a, placed_.from_a) - of(placed_.b, placed_.from_b));
    return {0, both.y, both.z};
  }

  [[nodiscard]] DROVES_INLINE Contact<Real> contact(int feature) const {
    const Vec3<Real> point = patch_.point(feature);
    Contact<Real> result = common_;
    result.id = RowId::of_contact(pair_.a, pair_.b, feature);
    result.at.point = placed_.from_a + point;
    result.at.normal = patch_.axes.x;
    result.at.gap = patch_.gap(feature);
    result.at.velocity =
        patch_.axes * (placed_.velocity_at(point) - cross(placed_.b.velocity.angular, common_.other_shift)) + bend_;
    // A point that is not quite on a roller must not take the roller's spin for an approach.
    if (!spheres_) result.at.velocity.x = dot(patch_.axes.x, at_point(sweep_, point));
    return result;
  }

  const PlacedPair<Real>& placed_;
  ShapePair pair_;
  bool spheres_;
  Spatial<Real> sweep_;
  Contact<Real> common_{};  ///< what all its contacts share
  ContactPatch<Real> patch_{};
  Vec3<Real> bend_{};  ///< the sliding velocity that comes of it
  int rows_ = 0;
};

}  // namespace droves::kernels
