#pragma once

#include "kernels/collision/moving_shape.hpp"
#include "kernels/collision/spheres.hpp"
#include "kernels/collision/surface.hpp"
#include "kernels/dynamics/kinematics.hpp"

// Shapes against each other. Every listed pair is tested with two balls; what is left waits in a short queue until the
// lanes have a pair each for the costly part.
namespace droves::kernels {

/// Writes for each shape a ball that holds it throughout the step, from the origin of the first tree. Returns synced.
template <class Team, class Real>
DROVES_INLINE void place_balls(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, model.shapes.size, [&](int s) {
    const MovingShape<Real> shape(model, world, s);
    const Vec3<Real> travel = at_point(shape.velocity, shape.pose.position) * (Real(0.75) * model.h);
    const Real radius = norm(shape.geometry->half_sizes) + shape.geometry->radius + norm(travel) +
                        model.contact_margin / 2 + Real(1.5) * model.h * norm(shape.surge);
    world.ball(s) = {shape.pose.position + world.between_origins(0, shape.info.tree) + travel,
                     shape.geometry->kind == ShapeKind::absent ? -boundless<Real> : radius};
  });
  team.sync();
}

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

  DROVES_INLINE PlacedPair(const Model<Real>& model, const World<Real>& world, ShapePair pair)
      : a(model, world, pair.a), b(model, world, pair.b) {
    const Vec3<Real> origin_b = world.between_origins(a.info.tree, b.info.tree);
    const bool at_a = norm(a.geometry->half_sizes) <= norm(b.geometry->half_sizes);
    from_a = at_a ? a.pose.position : b.pose.position + origin_b;
    from_b = at_a ? a.pose.position - origin_b : b.pose.position;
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
  /// As `sweep`, for their surges.
  [[nodiscard]] DROVES_INLINE Spatial<Real> surge(const World<Real>& world) const {
    if (!world.surged()) return {};
    return relative(a.sweep_of(world.body_surge(a.info.body)), b.sweep_of(world.body_surge(b.info.body)));
  }
  [[nodiscard]] DROVES_INLINE Approach<Real> approach(const Model<Real>& model, Spatial<Real> sweep) const {
    const Real size = smaller(norm(a.geometry->half_sizes), norm(b.geometry->half_sizes));
    const Real whirl = Real(1.5) * model.h * norm(sweep.angular) * size;
    return {model.contact_margin + whirl, sweep.linear * (Real(1.5) * model.h), whirl};
  }
  /// As Contact::falling. A free body that hardly rises or sinks is taken to rest on something.
  [[nodiscard]] DROVES_INLINE Real falling(const Model<Real>& model, const World<Real>& world) const {
    const Vec3<Real> gravity = world.value(model.values.environment).gravity;
    const auto falls = [&](const MovingShape<Real>& shape) {
      const Real along_gravity = dot(at_point(shape.velocity, shape.pose.position), gravity);
      return Real(model.trees[shape.info.tree].free() &&
                  abs(along_gravity) > resting_speed(model, world) * norm(gravity));
    };
    return falls(a) - falls(b);
  }
};

template <class Real>
DROVES_INLINE bool balls_may_touch(const World<Real>& world, ShapePair pair) {
  const Ball<Real> a = fetch(world.ball(pair.a));
  const Ball<Real> b = fetch(world.ball(pair.b));
  const Real reach = a.radius + b.radius;
  return reach > 0 && dot(a.centre - b.centre, a.centre - b.centre) < reach * reach;
}

template <class Real>
DROVES_INLINE bool boxes_may_touch(const Model<Real>& model, const World<Real>& world, ShapePair pair) {
  const PlacedPair<Real> placed(model, world, pair);
  const Approach<Real> approach = placed.approach(model, placed.sweep());
  Real margin = approach.margin + norm(approach.drift);
  if (world.surged()) {
    const Approach<Real> more = placed.approach(model, placed.surge(world));
    margin += more.whirl + norm(more.drift);
  }
  return !parted_along_own_axis(placed.first(), placed.second(), margin) &&
         !parted_along_own_axis(placed.second(), placed.first(), margin);
}

/// A hand moves on an arc during a step, and what it holds on a straight line. Friction must make up for that, or the
/// thing creeps outwards although no velocity shows it. Returns that sliding velocity, along the axes of the contact.
template <class Real>
DROVES_INLINE Vec3<Real> bend_of(const Model<Real>& model, const World<Real>& world, const PlacedPair<Real>& placed,
                                 const Meeting<Real>& meeting) {
  const Vec3<Real> touch = (meeting.point(0) + meeting.point(1) + meeting.point(2) + meeting.point(3)) * Real(0.25);
  const auto curvature = [&](const MovingShape<Real>& shape, Vec3<Real> from_origin) {
    // It is taken at the centre of the smaller. A larger one that is round may roll, and then its axis counts.
    const Vec3<Real> centre = shape.pose.position - from_origin;
    const bool rolls = shape.is_round() && !within(centre, Real(0));
    const Vec3<Real> at = rolls ? touch + meeting.axes.x * dot(centre - touch, meeting.axes.x) : Vec3<Real>{};
    return path_curvature(model, world, shape.info.body, from_origin + at);
  };
  const Vec3<Real> bend = meeting.axes * (curvature(placed.a, placed.from_a) - curvature(placed.b, placed.from_b));
  return Vec3<Real>{0, bend.y, bend.z} * (model.h / 2);
}

/// Opens the rows of one pair for each lane that has one.
template <class Team, class Real>
DROVES_INLINE void collide_pair(Team team, const Model<Real>& model, const World<Real>& world, ShapePair pair,
                                bool mine, int& rows) {
  const PlacedPair<Real> placed(model, world, pair);
  const bool spheres = placed.a.geometry->kind == ShapeKind::sphere && placed.b.geometry->kind == ShapeKind::sphere;
  Contact<Real> contact{
      .id = {},
      .body = placed.a.info.body,
      .other_body = placed.b.info.body,
      .surface = combine(placed.a.geometry->surface, placed.b.geometry->surface, model.friction_combine),
      .spin = placed.a.velocity.angular - placed.b.velocity.angular};
  if (contact.surface.restitution > 0) contact.falling = placed.falling(model, world);
  const Spatial<Real> sweep = placed.sweep();
  const Spatial<Real> surge = placed.surge(world);
  Meeting<Real> meeting{};
  if (mine && spheres) {
    meeting = meet_spheres(
        model, placed.first(), placed.second(),
        at_point(placed.a.velocity, placed.a.pose.position) - at_point(placed.b.velocity, placed.b.pose.position),
        contact);
  } else if (mine) {
    // With a surge, the motion is taken that finds more points.
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < (world.surged() ? 2 : 1); ++i) {
      const Meeting<Real> found =
          meet(model.hulls, placed.first(), placed.second(), placed.approach(model, sweep + surge * Real(i)));
      if (count_ones(found.features) > count_ones(meeting.features)) meeting = found;
    }
  }

  const Vec3<Real> bend = bend_of(model, world, placed, meeting);

  const auto place = [&](int feature) {
    const Vec3<Real> point = meeting.point(feature);
    contact.id = RowId::of_contact(pair.a, pair.b, feature);
    contact.point = placed.from_a + point;
    contact.normal = meeting.axes.x;
    contact.gap = meeting.gap(feature);
    contact.velocity =
        meeting.axes * (placed.velocity_at(point) - cross(placed.b.velocity.angular, contact.other_shift)) + bend;
    // A point that is not quite on a roller must not take the roller's spin for an approach.
    if (!spheres) contact.velocity.x = dot(meeting.axes.x, at_point(sweep, point));
  };
  int count = 0;
  DROVES_DO_NOT_UNROLL
  for (int feature = 0; meeting.features >> feature != 0; ++feature) {
    if ((meeting.features >> feature & 1U) == 0) continue;
    place(feature);
    if (may_touch(
            model, contact.gap,
            contact.velocity.x + smaller(dot(meeting.axes.x, at_point(surge, meeting.point(feature))), Real(0)))) {
      count += rows_for<Tier::scene>(contact.surface);
    } else {
      meeting.features &= ~(1U << feature);
    }
  }
  int slot = team.claim(count, rows);
  DROVES_DO_NOT_UNROLL
  for (int feature = 0; meeting.features >> feature != 0; ++feature) {
    if ((meeting.features >> feature & 1U) == 0) continue;
    place(feature);
    slot += open_contact_rows<Tier::scene>(model, world, slot, contact);
  }
}

/// Calls `work(pair, mine)` in all lanes until each pair that may touch has been some lane's, in the list's order.
/// Reads the bodies' motions. Returns synced.
template <class Team, class Real, class Work>
DROVES_INLINE void for_each_near_pair(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                      Work work) {
  static_assert(2 * Team::lanes <= ScratchLayout::queue_length);
  if (model.pairs.size == 0) return;
  place_balls(team, model, world);
  constexpr int ring = 2 * Team::lanes;
  int queued = 0;
  int done = 0;
  DROVES_DO_NOT_UNROLL
  for (int first = 0; first < model.pairs.size || team.any_in_step(done < queued);) {
    if (first < model.pairs.size) {
      const int i = first + team.lane();
      bool near = running && i < model.pairs.size && balls_may_touch(world, model.pairs[i]);
      near = near && boxes_may_touch(model, world, model.pairs[i]);
      const int slot = team.claim_if(near, queued);
      if (near) world.queue()[slot % ring] = i;
      first += Team::lanes;
      if (!team.any_in_step(queued - done >= Team::lanes)) continue;
    }
    team.sync();
    const bool mine = done + team.lane() < queued;
    const ShapePair pair = model.pairs[mine ? world.queue()[(done + team.lane()) % ring] : 0];
    done = smaller(done + Team::lanes, queued);
    team.sync();  // the queue may be written again
    work(pair, mine);
  }
  team.sync();
}

/// Opens a row for each point at which two shapes are near. Returns synced.
template <class Team, class Real>
DROVES_INLINE void collide_pairs(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                 int& rows) {
  for_each_near_pair(team, model, world, running,
                     [&](ShapePair pair, bool mine) { collide_pair(team, model, world, pair, mine, rows); });
}

}  // namespace droves::kernels
