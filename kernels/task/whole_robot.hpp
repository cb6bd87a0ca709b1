#pragma once

#include "kernels/query/body_momentum.hpp"
#include "kernels/query/contact_forces.hpp"
#include "kernels/task/links.hpp"

// Signals of a robot as a whole.
namespace droves::kernels {

template <class Real, class Source>
DROVES_INLINE int count_self_contacts(const Episode<Real, Source>& episode, int tree) {
  const Model<Real>& model = episode.model;
  const auto& world = episode.world;
  const auto own_pair = [&](int i) -> TouchingLinks {
    const RowId id{world.warm()[i].id};
    const bool is_own = id.is_contact() && id.other_shape() != none && model.shapes[id.shape()].tree == tree &&
                        model.shapes[id.other_shape()].tree == tree;
    if (!is_own) return {none, none};
    const TouchingLinks links = links_of(model, id);
    return {smaller(links.first, links.second), larger(links.first, links.second)};
  };
  int count = 0;
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < world.counters().warm_starts; ++i) {
    const TouchingLinks pair = own_pair(i);
    bool is_new = pair.first != none;
    DROVES_DO_NOT_UNROLL
    for (int earlier = i - 1; is_new && earlier >= 0; --earlier) {
      const TouchingLinks other = own_pair(earlier);
      is_new = other.first != pair.first || other.second != pair.second;
    }
    if (!is_new) continue;
    const Real force = norm(contact_load_on(model, world, pair.first, pair.second).force);
    count += force > Real(episode.settings.contact_threshold) ? 1 : 0;
  }
  return count;
}

template <class Real, class Source>
DROVES_INLINE Real read_whole_robot(const Episode<Real, Source>& episode, Signal signal) {
  const Model<Real>& model = episode.model;
  const int tree = tree_of_link(episode, signal.subject);
  if (signal.kind == SignalKind::self_contacts) return static_cast<Real>(count_self_contacts(episode, tree));
  const Vec3<Real> origin = episode.world.root(tree).X_WB.position;
  MomentumSum<Real> sum;
  DROVES_DO_NOT_UNROLL
  for (int b = 0; b < model.bodies.size; ++b) {
    if (model.bodies[b].depth > 0 && model.bodies[b].tree == tree) sum.add(model, episode.world, b, origin);
  }
  return part_of(rotate(conjugate(frame_pose(episode, signal.other).rotation), sum.about_center().angular),
                 signal.part);
}

}  // namespace droves::kernels
