#pragma once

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

  DROVES_INLINE OverGround(const World<Real>& world, int body, int tree) {
    const BodyMotion<Real> motion = fetch(world.body(body).motion);
    const RootState<Real> root = fetch(world.root(tree));
    R_WB = motion.pose.rotation;
    position = motion.pose.position;
    velocity = {at_point(motion.velocity, position) + root.velocity.linear, motion.velocity.angular};
    height = root.X_WB.position.z + position.z;
  }

  [[nodiscard]] DROVES_INLINE Real gap(Vec3<Real> offset, Real radius) const { return height + (offset.z - radius); }
  /// For a ball that is fixed to the body.
  [[nodiscard]] DROVES_INLINE bool near(const Model<Real>& model, Vec3<Real> offset, Real radius) const {
    return may_touch(model, gap(offset, radius), at_point(velocity, offset).z);
  }
};

DROVES_INLINE int corner_count(ShapeKind kind) {
  if (kind == ShapeKind::box) return 8;
  return kind == ShapeKind::capsule ? 2 : 1;
}

/// The first two corners differ in z, so they are a capsule's ends.
template <class Real>
DROVES_INLINE Vec3<Real> corner(Vec3<Real> half, unsigned index) {
  return {(index & 2U) != 0 ? half.x : -half.x, (index & 4U) != 0 ? half.y : -half.y,
          (index & 1U) != 0 ? half.z : -half.z};
}

/// Lists the shapes whose bounds are near the ground, and returns how many. Returns synced.
template <class Team, class Real>
DROVES_INLINE int cull_against_ground(Team team, const Model<Real>& model, const World<Real>& world, bool running) {
  int candidates = 0;
  for_each_together(team, model.ground_shapes, model.ground_shapes, [&](int shape, bool mine) {
    const ShapeBound<Real> bound = fetch(world.value(model.values.bounds, mine ? shape : 0));
    const OverGround<Real> body(world, bound.body, bound.tree);
    const bool from_near = body.near(model, rotate(body.R_WB, bound.from), bound.radius);
    const bool to_near = body.near(model, rotate(body.R_WB, bound.to), bound.radius);
    const bool near = mine && running && (from_near || to_near);
    const int slot = team.claim_if(near, candidates);
    if (near) world.candidates()[slot] = static_cast<std::uint16_t>(shape);
  });
  team.sync();
  return candidates;
}

/// Reads the bodies' motions, and opens a row for each corner near the ground. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_with_ground(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                       int& rows) {
  const int candidates = cull_against_ground(team, model, world, running);
  for_each_together(team, candidates, team.most(candidates), [&](int i, bool mine) {
    const int shape = mine ? world.candidates()[i] : 0;
    const ShapeInfo info = fetch(model.shapes[shape]);
    const ShapeGeometry<Real> geometry = fetch(world.value(model.values.geometry, shape));
    const OverGround<Real> body(world, info.body, info.tree);
    const Pose<Real> offset_of = Pose<Real>{body.R_WB, {}} * geometry.X_BS;

    // The near corners, four bits each.
    std::uint32_t features = 0;
    int count = 0;
    DROVES_DO_NOT_UNROLL
    for (int feature = mine ? corner_count(info.kind) - 1 : none; feature >= 0; --feature) {
      if (!body.near(model, offset_of * corner(geometry.half_sizes, feature), geometry.radius)) continue;
      features = features << 4U | static_cast<std::uint32_t>(feature);
      ++count;
    }

    const int first = team.claim(count, rows);
    DROVES_DO_NOT_UNROLL
    for (int slot = first; slot < first + count; ++slot, features >>= 4U) {
      const std::uint32_t feature = features & 15U;
      const Vec3<Real> centre = offset_of * corner(geometry.half_sizes, feature);
      const Vec3<Real> point{centre.x, centre.y, centre.z - geometry.radius};
      const Vec3<Real> velocity = at_point(body.velocity, point);
      open_contact_row(model, world, slot,
                       Contact<Real>{.id = RowId::of_contact(shape, none, static_cast<int>(feature)),
                                     .body = info.body,
                                     .other_body = none,
                                     .point = body.position + point,
                                     .normal = {0, 0, 1},
                                     .gap = body.gap(centre, geometry.radius),
                                     .velocity = {velocity.z, velocity.x, velocity.y},
                                     .surface = geometry.against_ground});
    }
  });
}

}  // namespace droves::kernels
