#pragma once

#include "kernels/collision/features.hpp"
#include "kernels/collision/moving_shape.hpp"
#include "kernels/core/bundle.hpp"
#include "kernels/solver/contact_row.hpp"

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
};

/// How far from the ground a shape's features make contacts: farther if a surge takes it down [m].
template <Tier tier, class Real>
DROVES_INLINE Real ground_margin(const Model<Real>& model, const World<Real>& world, int shape) {
  if (tier < Tier::scene || !world.surged()) return model.contact_margin;
  const Real sinking = larger(-MovingShape<Real>(model, world, shape).surge.z, Real(0));
  return model.contact_margin + Real(1.5) * model.h * sinking;
}

/// The features of a shape that are near the ground, and where they lie.
template <Tier tier, class Real>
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
    if constexpr (tier >= Tier::mesh) {
      if (kind == ShapeKind::hull) return offset_of * hull_vertex(model, geometry, feature);
      if (kind == ShapeKind::cylinder) return offset_of * rim_point(geometry.half_sizes, in_shape({0, 0, -1}), feature);
    }
    return offset_of * corner(geometry.half_sizes, feature);
  }

  [[nodiscard]] DROVES_INLINE FeatureList lowest() const {
    if constexpr (tier >= Tier::mesh) {
      if (kind == ShapeKind::cylinder) return facing_rim_points(in_shape({0, 0, -1}));
      if (kind == ShapeKind::hull) {
        // Down, as the hull will see it after this step.
        const Vec3<Real> down = add_cross<Real>({0, 0, -1}, body.velocity.angular, {0, 0, model.h});
        // A hit on one vertex may whirl the hull onto another.
        const Real whirl = 3 * model.h * abs(at_point(body.velocity, offset_of.position).z) / norm(geometry.half_sizes);
        return facing_vertices(model, geometry, in_shape(down), in_shape({1, 0, 0}), in_shape({0, 1, 0}),
                               Real(0.05) + whirl);
      }
    }
    return {0x0706050403020100, corner_count(kind)};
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
template <Tier tier, class Team, class Real>
DROVES_INLINE int cull_against_ground(Team team, const Model<Real>& model, const World<Real>& world, bool running) {
  int candidates = 0;
  const auto bound_of = [&](int shape) -> auto& { return world.value(model.values.bounds, shape); };
  for_each_bundle<Real, /*together=*/true>(team, model.ground_shapes, [&](auto shapes) {
    const auto bound = shapes.read(bound_of);
    const OverGround<typename decltype(shapes)::Number> body(
        shapes.read([&](int shape) -> auto& { return world.body(bound_of(shape).body).motion; }),
        shapes.read([&](int shape) -> auto& { return world.root(bound_of(shape).tree); }));
    const auto gaps = smaller(body.ahead(model.h, rotate(body.R_WB, bound.from), bound.radius),
                              body.ahead(model.h, rotate(body.R_WB, bound.to), bound.radius));
    shapes.hand_out(gaps, [&](int shape, bool mine, Real gap) {
      const bool near = mine && running && gap < ground_margin<tier>(model, world, shape);
      const int slot = team.claim_if(near, candidates);
      if (near) world.candidates()[slot] = static_cast<std::uint16_t>(shape);
    });
  });
  team.sync();
  return candidates;
}

/// Reads the bodies' motions, and opens a row for each feature near the ground. Does not sync.
template <Tier tier, class Team, class Real>
DROVES_INLINE void collide_with_ground(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                       int& rows) {
  const int candidates = cull_against_ground<tier>(team, model, world, running);
  for_each_together(team, candidates, team.most(candidates), [&](int i, bool mine) {
    const int shape = mine ? world.candidates()[i] : 0;
    const ShapeInfo info = fetch(model.shapes[shape]);
    const ShapeGeometry<Real> geometry = fetch(world.value(model.values.geometry, shape));
    const OverGround<Real> body(fetch(world.body(info.body).motion), fetch(world.root(info.tree)));
    const GroundFeatures<tier, Real> features{model, body, geometry, geometry.kind};
    FeatureList near = mine ? features.near(ground_margin<tier>(model, world, shape)) : FeatureList{};

    DROVES_DO_NOT_UNROLL
    for (int slot = team.claim(near.count * rows_for<tier>(geometry.against_ground), rows); near.count > 0;) {
      const unsigned feature = near.pop();
      const Vec3<Real> centre = features.offset(feature);
      const Vec3<Real> point{centre.x, centre.y, centre.z - geometry.radius};
      const Vec3<Real> velocity = at_point(body.velocity, point);
      slot += open_contact_rows<tier>(model, world, slot,
                                      Contact<Real>{.id = RowId::of_contact(shape, none, static_cast<int>(feature)),
                                                    .body = info.body,
                                                    .other_body = none,
                                                    .point = body.position + point,
                                                    .normal = {0, 0, 1},
                                                    .gap = body.gap(centre, geometry.radius),
                                                    .velocity = {velocity.z, velocity.x, velocity.y},
                                                    .surface = geometry.against_ground,
                                                    .spin = body.velocity.angular});
    }
  });
}

}  // namespace droves::kernels
