#pragma once

#include "kernels/sensors/sensors.hpp"
#include "kernels/task/goal.hpp"

// After a user has written a world's state, what the last step left is no longer true of it.
namespace droves::kernels {

/// Whether a tree's positions differ from those that the last step or reset left.
template <class Real>
DROVES_INLINE bool was_moved(const Model<Real>& model, const World<Real>& world, int tree) {
  const Real* q = world.slice(world.batch().q, model.nq);
  const Real* left = world.slice(world.batch().last_good, model.nq + model.nv);
  bool moved = false;
  DROVES_DO_NOT_UNROLL
  for (int i = -7; i < model.joints; ++i) {
    if (i < 0 ? !model.trees[tree].free() : model.bodies[i].tree != tree) continue;
    const int place = i < 0 ? model.trees[tree].q_index + 7 + i : model.bodies[i].q_index;
    moved |= q[place] != left[place];
  }
  return moved;
}

/// For one lane.
template <class Real>
DROVES_INLINE void drop_contacts_of_moved_trees(const Model<Real>& model, const World<Real>& world) {
  ContactSite<Real>* sites = world.batch().contact_sites;
  if (sites != nullptr) sites = world.slice(sites, world.batch().warm_capacity);
  int kept = 0;
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < world.counters().warm_starts; ++i) {
    const RowId id{world.warm()[i].id};
    bool drops = false;
    DROVES_DO_NOT_UNROLL
    for (int side = 0; side < 2 && id.is_contact(); ++side) {
      const int shape = side == 0 ? id.shape() : id.other_shape();
      drops |= shape != none && was_moved(model, world, model.shapes[shape].tree);
    }
    if (drops) continue;
    if (sites != nullptr) sites[kept] = sites[i];
    world.warm()[kept++] = world.warm()[i];
  }
  world.counters().warm_starts = kept;
}

/// A written state counts as steady. Returns whether this one was written, synced.
template <class Team, class Real>
DROVES_INLINE bool forget_last_step(Team team, const Episode<Real>& episode, bool chosen) {
  const Model<Real>& model = episode.model;
  const World<Real>& world = episode.world;
  const Real* q = world.slice(world.batch().q, model.nq);
  const Real* v = world.slice(world.batch().v, model.nv);
  const Real* left = world.slice(world.batch().last_good, model.nq + model.nv);
  bool written = false;
  for_each(team, chosen ? model.nq + model.nv : 0,
           [&](int i) { written |= (i < model.nq ? q[i] : v[i - model.nq]) != left[i]; });
  written = team.any(written);
  for_each(team, written ? model.joints : 0, [&](int j) {
    episode.memory()[episode.settings.memory.earlier_velocities + j] = v[model.frames[j].v_index];
  });
  if (written && team.lane() == 0) drop_contacts_of_moved_trees(model, world);
  team.sync();
  return written;
}

}  // namespace droves::kernels
