#pragma once

#include "kernels/task/signals.hpp"

namespace droves::kernels {

/// Never anything but a finite number.
template <class Real>
DROVES_INLINE Real observe_column(const Episode<Real>& episode, int c, Real clip) {
  const Column& column = episode.task.columns[c];
  Real value = read(episode, fetch(column.signal)) - Real(column.offset);
  DROVES_DO_NOT_UNROLL
  for (int part = 0; part < 2; ++part) {
    const bool is_noise = part == 0;
    const auto size = Real(is_noise ? column.noise : column.bias);
    if (size == 0) continue;
    value += size * episode.symmetric(is_noise ? Purpose::observation_noise : Purpose::observation_bias,
                                      is_noise ? episode.counters().age : 0, c);
  }
  value *= Real(column.scale);
  return within(value, boundless<Real>) ? clamp(value, -clip, clip) : 0;
}

/// Writes the newest observations, to the final ones if `is_final`. After an action the history moves on; an episode
/// starts with a history that is all the newest. A lane keeps to its columns. Does not sync.
template <class Team, class Real>
DROVES_INLINE void observe(Team team, const Episode<Real>& episode, bool after_action, bool is_final) {
  const bool starts = episode.counters().age == 0;
  DROVES_DO_NOT_UNROLL
  for (int g = 0; g < episode.task.groups.size; ++g) {
    const Group& group = episode.task.groups[g];
    const GroupArrays<Real>& arrays = episode.task.group_arrays[g];
    const Real* from = episode.world.slice(arrays.observations, group.size);
    Real* to = episode.world.slice(is_final ? arrays.final_observations : arrays.observations, group.size);
    for_each(team, group.columns, [&](int c) {
      const Column& column = episode.task.columns[group.first_column + c];
      const Real value = observe_column(episode, group.first_column + c, Real(group.clip));
      const int newest = column.oldest + (column.history - 1) * column.stride;
      for (int i = column.oldest; i < newest && (starts || after_action); i += column.stride) {
        to[i] = starts ? value : from[i + column.stride];
      }
      to[newest] = value;
    });
  }
}

}  // namespace droves::kernels
