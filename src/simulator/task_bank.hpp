#pragma once

#include "scene/task.hpp"
#include "simulator/engine.hpp"

namespace droves {

/// The arrays of a task that users see; Env says what they are.
struct TaskArrays {
  Array commands, episode_steps, terrain_level, reward, reward_terms, last_returns, last_episode_steps, last_successes;
  Array termination_terms, terminated, truncated, done, failure, random;
  std::vector<Array> observations, final_observations, customs;
};

/// Puts a task for an engine's worlds in a storage. In the engine's own, it is saved with the rest of their state.
template <class Real>
kernels::Task<Real> place_task(const scene::Task& task, Engine<Real>& engine, Storage& storage, TaskArrays& arrays);

/// Throws InputError unless the second task differs from the first only in numbers.
void expect_same_form(const scene::Task& before, const scene::Task& after);

/// Overwrites the tables with those of a task of the same form.
template <class Real>
void change_task(const scene::Task& task, const Storage& storage, const kernels::Task<Real>& placed);

}  // namespace droves
