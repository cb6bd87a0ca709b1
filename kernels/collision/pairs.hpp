#pragma once

#include "kernels/collision/pair.hpp"
#include "kernels/dynamics/kinematics.hpp"

// Shapes against each other. Every listed pair is tested with two balls; what is left waits in a short queue until the
// lanes have a pair each for the costly part.
namespace droves::kernels {

/// Writes for each shape a ball that holds it throughout the step, from the origin of the first tree. Returns synced.
template <class Team, class Real>
DROVES_INLINE void place_balls(Team team, const Model<Real>& model, const World<Real>& world) {
  for_each(team, model.shapes.size, [&](int s) {
    const MovingShape<Real> shape(model, world, s);
    const Vec3<Real> travel = at_point(shape.velocity, shape.pose.position) * (look_ahead<Real> / 2 * model.h);
    const Real radius = norm(shape.geometry->half_sizes) + shape.geometry->radius + norm(travel) +
                        model.contact_margin / 2 + look_ahead<Real> * model.h * norm(shape.surge);
    world.ball(s) = {shape.pose.position + world.between_origins(0, shape.info.tree) + travel,
                     is_convex(shape.geometry->kind) ? radius : -boundless<Real>};
  });
  team.sync();
}

template <class Real>
DROVES_INLINE bool balls_may_touch(const World<Real>& world, ShapePair pair) {
  const Ball<Real> a = fetch(world.ball(pair.a));
  const Ball<Real> b = fetch(world.ball(pair.b));
  const Real reach = a.radius + b.radius;
  return reach > 0 && dot(a.centre - b.centre, a.centre - b.centre) < reach * reach;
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
      near = near && PlacedPair<Real>(model, world, model.pairs[i]).boxes_may_touch(model);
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

/// Lists a contact for each point at which two shapes are near. Returns synced.
template <class Team, class Real>
DROVES_INLINE void collide_pairs(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                 int& rows) {
  for_each_near_pair(team, model, world, running, [&](ShapePair pair, bool mine) DROVES_LARGE_LAMBDA {
    const PlacedPair<Real> placed(model, world, pair);
    const PairContacts<Real> found(
        model, placed, pair, world.value(model.values.environment).gravity, mine,
        [&](const MovingShape<Real>& shape, Vec3<Real> p) { return path_curvature(model, world, shape.info.body, p); });
    int slot = team.claim(found.rows(), rows);
    found.for_each_contact([&](const Contact<Real>& contact) { list_contact(world, contact, slot); });
  });
}

}  // namespace droves::kernels
