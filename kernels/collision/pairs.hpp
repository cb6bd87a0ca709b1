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
    const Real radius =
        norm(shape.geometry->half_sizes) + shape.geometry->radius + norm(travel) + model.contact_margin / 2;
    world.ball(s) = {shape.pose.position + (shape.origin - world.root(0).X_WB.position) + travel,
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
    const Vec3<Real> origin_b = b.origin - a.origin;
    const bool at_a = norm(a.geometry->half_sizes) <= norm(b.geometry->half_sizes);
    from_a = at_a ? a.pose.position : b.pose.position + origin_b;
    from_b = at_a ? a.pose.position - origin_b : b.pose.position;
  }

  [[nodiscard]] DROVES_INLINE Convex<Real> first() const { return a.convex(a.pose.position - from_a); }
  [[nodiscard]] DROVES_INLINE Convex<Real> second() const { return b.convex(b.pose.position - from_b); }
  [[nodiscard]] DROVES_INLINE Vec3<Real> velocity_at(Vec3<Real> p) const {
    return at_point(a.velocity, from_a + p) - at_point(b.velocity, from_b + p);
  }
  [[nodiscard]] DROVES_INLINE Approach<Real> approach(const Model<Real>& model) const {
    const Real size = smaller(norm(a.geometry->half_sizes), norm(b.geometry->half_sizes));
    const Real whirl = Real(1.5) * model.h * norm(a.velocity.angular - b.velocity.angular) * size;
    return {model.contact_margin + whirl, velocity_at({}) * (Real(1.5) * model.h), whirl};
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
  const Approach<Real> approach = placed.approach(model);
  const Real margin = approach.margin + norm(approach.drift);
  return !parted_along_own_axis(placed.first(), placed.second(), margin) &&
         !parted_along_own_axis(placed.second(), placed.first(), margin);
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
  Meeting<Real> meeting{};
  if (mine && spheres) {
    meeting = meet_spheres(
        model, placed.first(), placed.second(),
        at_point(placed.a.velocity, placed.a.pose.position) - at_point(placed.b.velocity, placed.b.pose.position),
        contact);
  } else if (mine) {
    meeting = meet(model.hulls, placed.first(), placed.second(), placed.approach(model));
  }

  // A hand moves on an arc during a step, and what it holds on a straight line. Friction must make up for that, or the
  // thing creeps outwards although no velocity shows it.
  Vec3<Real> bend = meeting.axes *
                    (path_curvature(model, world, contact.body, placed.from_a) -
                     path_curvature(model, world, contact.other_body, placed.from_b)) *
                    (model.h / 2);
  bend.x = 0;

  const auto place = [&](int feature) {
    const Vec3<Real> point = meeting.point(feature);
    contact.id = RowId::of_contact(pair.a, pair.b, feature);
    contact.point = placed.from_a + point;
    contact.normal = meeting.axes.x;
    contact.gap = meeting.gap(feature);
    contact.velocity =
        meeting.axes * (placed.velocity_at(point) - cross(placed.b.velocity.angular, contact.other_shift)) + bend;
  };
  int count = 0;
  DROVES_DO_NOT_UNROLL
  for (int feature = 0; meeting.features >> feature != 0; ++feature) {
    if ((meeting.features >> feature & 1U) == 0) continue;
    place(feature);
    if (may_touch(model, contact.gap, contact.velocity.x)) {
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
