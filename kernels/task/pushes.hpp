#pragma once

#include "kernels/task/links.hpp"

namespace droves::kernels {

/// Gives the pushes that are due, and ends the forces of those that are over. For one lane, before an action's steps.
template <class Real>
DROVES_INLINE void push(const Episode<Real>& episode) {
  const Model<Real>& model = episode.model;
  const World<Real>& world = episode.world;
  const Pushes& pushes = episode.settings.pushes;
  const std::uint32_t age = episode.counters().age;
  const bool due =
      pushes.interval.high != 0 && episode.is_due(episode.counters().next_push, pushes.interval, push_event());
  const bool has_force = pushes.duration > 0;
  if (!due && !(has_force && age == episode.timers()[pushes.timer])) return;
  if (due && has_force) episode.timers()[pushes.timer] = age + static_cast<std::uint32_t>(pushes.duration);

  const Real scale = !due ? 0 : pushes.scale == none ? 1 : episode.samples()[pushes.scale];
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < 6 * episode.task.pushed_links.size; ++i) {
    const int link = episode.task.pushed_links[i / 6];
    const int part = i % 6;
    if (pushes.velocity[part] == 0 && !has_force) continue;
    const Real size = episode.of_event(push_event(i / 6), part);
    if (pushes.velocity[part] != 0) {
      world.slice(world.batch().v, model.nv)[model.trees[tree_of_link(episode, link)].v_index + part] +=
          scale * Real(pushes.velocity[part]) * size;
    }
    if (has_force) {
      world.slice(world.batch().external_force, 6 * model.listed_links.size)[6 * model.links[link].listed + part] =
          scale * Real(pushes.force[part]) * size;
    }
  }
}

}  // namespace droves::kernels
