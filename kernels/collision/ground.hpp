#pragma once

#include "kernels/collision/features.hpp"
#include "kernels/collision/moving_shape.hpp"

// Shapes against the plane z = 0.
namespace droves::kernels {

/// How a body stands and moves over the ground. Offsets run from the body's origin, in world axes, so the rounding of
/// its height is the same for all its corners and does not tilt it.
template <class Real>
struct OverGround {
  Quat<Real> R_WB;
  Vec3<Real> position;     ///< from its tree's origin
  Spatial<Real> velocity;  ///< about its own origin
  Real height;

  DROVES_INLINE OverGround(const BodyMotion<Real>& motion, const RootState<Real>& root) {
    R_WB = motion.pose.rotation;
    position = motion.pose.position;
    velocity = {at_point(motion.velocity, position) + root.velocity.linear, motion.velocity.angular};
    height = root.X_WB.position.z + position.z;
  }

  [[nodiscard]] DROVES_INLINE Real gap(Vec3<Real> offset, Real radius) const { return height + (offset.z - radius); }
  /// The `gap_ahead` of a ball that is fixed to the body.
  [[nodiscard]] DROVES_INLINE Real ahead(Real h, Vec3<Real> offset, Real radius) const {
    return gap_ahead(h, gap(offset, radius), at_point(velocity, offset).z);
  }
  /// The contact of such a ball.
  [[nodiscard]] DROVES_INLINE ContactPoint<Real> contact(Vec3<Real> offset, Real radius,
                                                         const Surface<Real>& surface) const {
    const Vec3<Real> point{offset.x, offset.y, offset.z - radius};
    const Vec3<Real> speed = at_point(velocity, point);
    return {.point = position + point,
            .gap = gap(offset, radius),
            .normal = {0, 0, 1},
            .friction = surface.friction,
            .velocity = {speed.z, speed.x, speed.y},
            .restitution = surface.restitution};
  }
};

/// Whether a shape within this capsule may come nearer to the ground than `margin`.
template <class Real>
DROVES_INLINE MaskOf<Real> is_near(const OverGround<Real>& body, Real h, Vec3<Real> from, Vec3<Real> to, Real radius,
                                   Real margin) {
  return smaller(body.ahead(h, rotate(body.R_WB, from), radius), body.ahead(h, rotate(body.R_WB, to), radius)) < margin;
}

/// How far from the ground a shape's features make contacts: farther if a surge takes it down [m].
template <class Real>
DROVES_INLINE Real ground_margin(const Model<Real>& model, const MovingShape<Real>& shape) {
  return model.contact_margin + look_ahead<Real> * model.h * larger(-shape.surge.z, Real(0));
}

template <class Real>
DROVES_INLINE Real ground_margin(const Model<Real>& model, const World<Real>& world, int shape) {
  return world.surged() ? ground_margin(model, MovingShape<Real>(model, world, shape)) : model.contact_margin;
}

/// The features of a shape that are near the ground, and where they lie.
template <class Real>
struct GroundFeatures {
  const Model<Real>& model;
  const OverGround<Real>& body;
  const ShapeGeometry<Real>& geometry;
  ShapeKind kind;
  Pose<Real> offset_of = Pose<Real>{body.R_WB, {}} * geometry.X_BS;

  [[nodiscard]] DROVES_INLINE Vec3<Real> in_shape(Vec3<Real> direction) const {
    return rotate(conjugate(offset_of.rotation), direction);
  }

  /// The centre of the feature's ball, from the body's origin.
  [[nodiscard]] DROVES_INLINE Vec3<Real> offset(unsigned feature) const {
    return offset_of * feature_point(model, geometry, in_shape({0, 0, -1}), feature);
  }

  [[nodiscard]] DROVES_INLINE FeatureList lowest() const {
    if (kind == ShapeKind::hull) {
      // Down, as the hull will see it after this step.
      const Vec3<Real> down = add_cross<Real>({0, 0, -1}, body.velocity.angular, {0, 0, model.h});
      // A hit on one vertex may tip the hull onto another.
      const Real rotation_margin =
          3 * model.h * abs(at_point(body.velocity, offset_of.position).z) / norm(geometry.half_sizes);
      return facing_vertices(model, geometry, in_shape(down), in_shape({1, 0, 0}), in_shape({0, 1, 0}),
                             Real(0.05) + rotation_margin);
    }
    return facing_features(kind, in_shape({0, 0, -1}));
  }

  [[nodiscard]] DROVES_INLINE FeatureList near(Real margin) const {
    FeatureList list = lowest();
    FeatureList kept{};
    DROVES_DO_NOT_UNROLL
    while (list.count > 0) {
      const unsigned feature = list.pop();
      if (body.ahead(model.h, offset(feature), geometry.radius) < margin) kept.push(feature);
    }
    return kept;
  }
};

/// Lists the shapes whose bounds are near the ground, and returns how many. Returns synced.
template <class Team, class Real>
DROVES_INLINE int cull_against_ground(Team team, const Model<Real>& model, const World<Real>& world, bool running) {
  int candidates = 0;
  for_each_together(team, model.ground_shapes, model.ground_shapes, [&](int index, bool mine) {
    const int shape = mine ? index : 0;
    const ShapeBound<Real> bound = fetch(world.value(model.values.bounds, shape));
    const OverGround<Real> body(fetch(world.body(bound.body).motion), fetch(world.root(bound.tree)));
    const bool near = mine && running &&
                      is_near(body, model.h, bound.from, bound.to, bound.radius, ground_margin(model, world, shape));
    const int slot = team.claim_if(near, candidates);
    if (near) world.candidates()[slot] = static_cast<std::uint16_t>(shape);
  });
  team.sync();
  return candidates;
}

/// Reads the bodies' motions, and lists a contact for each feature near the ground. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_with_ground(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                       int& rows) {
  const int candidates = cull_against_ground(team, model, world, running);
  for_each_together(team, candidates, team.most(candidates), [&](int i, bool mine) {
    const int shape = mine ? world.candidates()[i] : 0;
    const ShapeInfo info = fetch(model.shapes[shape]);
    const ShapeGeometry<Real> geometry = fetch(world.value(model.values.geometry, shape));
    const OverGround<Real> body(fetch(world.body(info.body).motion), fetch(world.root(info.tree)));
    const GroundFeatures<Real> features{model, body, geometry, geometry.kind};
    FeatureList near = mine ? features.near(ground_margin(model, world, shape)) : FeatureList{};

    DROVES_DO_NOT_UNROLL
    for (int slot = team.claim(near.count * rows_for(geometry.against_ground), rows); near.count > 0;) {
      const unsigned feature = near.pop();
      Contact<Real> contact = contact_between(info.body, none, geometry.against_ground, body.velocity.angular);
      contact.id = RowId::of_contact(shape, none, static_cast<int>(feature));
      contact.at = body.contact(features.offset(feature), geometry.radius, geometry.against_ground);
      list_contact(world, contact, slot);
    }
  });
}

}  // namespace droves::kernels
