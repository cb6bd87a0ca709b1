#pragma once

#include "kernels/sensors/errors.hpp"
#include "kernels/task/signals.hpp"

namespace droves::kernels {

/// Never anything but a finite number.
template <class Real>
DROVES_INLINE Real observe_column(const Episode<Real>& episode, const Column& column, Real clip) {
  Real value = read(episode, fetch(column.signal)) - Real(column.offset);
  DROVES_DO_NOT_UNROLL
  for (int part = 0; part < 3; ++part) {
    const auto size = Real(part == 0 ? column.noise : part == 1 ? column.bias : column.gaussian_noise);
    if (size == 0) continue;
    const Purpose purpose = part == 1 ? Purpose::observation_bias : Purpose::observation_noise;
    const RandomBits bits = random_bits(episode.world.random_key(), purpose, part == 1 ? 0 : episode.counters().age,
                                        static_cast<std::uint32_t>(column.number));
    // The normal number is made of bits that the uniform one leaves.
    value +=
        size * (part < 2 ? coarse_symmetric<Real>(bits.first) : coarse_normal<Real>({bits.second, bits.second << 32U}));
  }
  value *= Real(column.scale);
  return within(value, boundless<Real>) ? clamp(value, -clip, clip) : 0;
}

/// Keeps a column's newest value, and returns the one that is due. Until the delay has passed, that is the first.
template <class Real>
DROVES_INLINE Real delayed(const Episode<Real>& episode, const Column& column, Real newest) {
  const Real share = (episode.symmetric(Purpose::observation_bias, 1, column.term) + 1) / 2;
  const int extra = static_cast<int>(share * static_cast<Real>(column.most_delay - column.least_delay + 1));
  const auto delay = static_cast<std::uint32_t>(smaller(column.least_delay + extra, column.most_delay));
  const auto length = static_cast<std::uint32_t>(column.most_delay + 1);
  const std::uint32_t age = episode.counters().age;
  Real* ring = episode.memory() + column.ring;
  ring[age % length] = newest;
  return ring[(larger(age, delay) - delay) % length];
}

/// Writes the newest observations, to the final ones if `is_final`. After an action the history moves on; an episode
/// starts with a history that is all the newest. A lane keeps to its columns. Does not sync.
template <class Team, class Real>
DROVES_INLINE void observe(Team team, const Episode<Real>& episode, bool after_action, bool is_final) {
  const bool starts = episode.counters().age == 0;
  for_each(team, episode.task.columns.size, [&](int c) {
    const Column& column = episode.task.columns[c];
    const Group& group = episode.task.groups[column.group];
    const GroupArrays<Real>& arrays = episode.task.group_arrays[column.group];
    const Real* from = episode.world.slice(arrays.observations, group.size);
    Real* to = episode.world.slice(is_final ? arrays.final_observations : arrays.observations, group.size);
    Real value = observe_column(episode, column, Real(group.clip));
    if (column.most_delay > 0) value = delayed(episode, column, value);
    const int newest = column.oldest + (column.history - 1) * column.stride;
    DROVES_DO_NOT_UNROLL
    for (int i = column.oldest; i < newest && (starts || after_action); i += column.stride) {
      to[i] = starts ? value : from[i + column.stride];
    }
    to[newest] = value;
  });
}

}  // namespace droves::kernels
