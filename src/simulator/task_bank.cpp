#include "simulator/task_bank.hpp"

#include "droves/error.hpp"

namespace droves {
namespace {

/// Calls `visit(table, entries)` for each table that the config fills.
template <class Placed, class Visit>
void for_each_table(Placed& placed, const scene::Task& task, Visit visit) {
  visit(placed.action_clips, task.action_clips);
  visit(placed.actuators, task.actuators);
  visit(placed.effectors, task.effectors);
  visit(placed.effector_joints, task.effector_joints);
  visit(placed.feet, task.feet);
  visit(placed.command_groups, task.command_groups);
  visit(placed.command_ranges, task.command_ranges);
  visit(placed.items, task.items);
  visit(placed.terms, task.terms);
  visit(placed.columns, task.columns);
  visit(placed.groups, task.groups);
}

/// The size of everything that is allocated for a task.
std::vector<std::size_t> sizes_of(const scene::Task& task) {
  std::vector<std::size_t> sizes{task.start_levels ? 1U : 0U};
  const kernels::Task<float> unused;
  for_each_table(unused, task, [&](const auto& /*table*/, const auto& entries) { sizes.push_back(entries.size()); });
  for (const kernels::Group& group : task.groups) {
    sizes.push_back(group.columns);
    sizes.push_back(group.size);
  }
  for (const kernels::Column& column : task.columns) sizes.push_back(column.oldest);
  return sizes;
}

template <class Real>
void place_groups(const scene::Task& task, Storage& storage, kernels::Task<Real>& placed, TaskArrays& arrays) {
  std::vector<kernels::GroupArrays<Real>> pointers;
  for (const kernels::Group& group : task.groups) {
    const Array::Shape axes{group.size};
    kernels::GroupArrays<Real>& own = pointers.emplace_back();
    arrays.observations.push_back(storage.keep("observations", own.observations, axes));
    arrays.final_observations.push_back(storage.reserve(own.final_observations, axes));
  }
  placed.group_arrays = storage.upload(pointers);
}

template <class Real>
void place_customs(const scene::Task& task, Storage& storage, kernels::Task<Real>& placed, TaskArrays& arrays) {
  using Role = scene::CustomTerm::Role;
  std::vector<kernels::CustomValues<Real>> pointers;
  for (const scene::CustomTerm& term : task.customs) {
    kernels::CustomValues<Real>& own = pointers.emplace_back();
    own.numbers.stride = term.size;
    const Array::Shape axes = term.role == Role::observation ? Array::Shape{term.size} : Array::Shape{};
    arrays.customs.push_back(term.role == Role::termination ? storage.reserve(own.flags, axes)
                                                            : storage.reserve(own.numbers.data, axes));
  }
  placed.customs = storage.upload(pointers);
}

}  // namespace

template <class Real>
kernels::Task<Real> place_task(const scene::Task& task, const Engine<Real>& engine, Storage& storage,
                               TaskArrays& arrays) {
  kernels::Task<Real> placed;
  placed.settings = storage.upload(std::vector{task.settings}).data;
  for_each_table(placed, task, [&](auto& table, const auto& entries) { table = storage.upload(entries); });
  std::vector<kernels::WorldTable<Real>> readings;
  for (const Array& reading : engine.readings()) {
    readings.push_back({static_cast<Real*>(reading.data()), static_cast<int>(reading.size() / reading.shape()[0])});
  }
  placed.readings = storage.upload(readings);
  placed.samples = static_cast<int>(engine.arrays().samples.shape()[1]);

  placed.memory.stride = task.settings.memory.size;
  storage.keep("task_memory", placed.memory.data, {placed.memory.stride});
  storage.keep("task_counters", placed.counters, {});
  arrays.commands = storage.keep("task_commands", placed.commands, {placed.command_ranges.size});
  arrays.episode_steps = storage.keep("episode_steps", placed.episode_steps, {});
  arrays.terrain_level = storage.keep("terrain_level", placed.terrain_levels, {});
  if (!task.start_levels) placed.terrain_levels = nullptr;

  place_groups(task, storage, placed, arrays);
  place_customs(task, storage, placed, arrays);

  storage.reserve(placed.item_values, {placed.items.size});
  arrays.reward = storage.reserve(placed.reward, {});
  arrays.reward_terms = storage.reserve(placed.reward_terms, {std::ssize(task.reward_names)});
  arrays.last_returns = storage.reserve(placed.last_returns, {std::ssize(task.reward_names)});
  arrays.last_episode_steps = storage.reserve(placed.last_episode_steps, {});
  arrays.termination_terms = storage.reserve(placed.termination_terms, {task.settings.terminations});
  arrays.terminated = storage.reserve(placed.terminated, {});
  arrays.truncated = storage.reserve(placed.truncated, {});
  arrays.done = storage.reserve(placed.done, {});
  arrays.failure = storage.reserve(placed.failure, {});
  return placed;
}

void expect_same_form(const scene::Task& before, const scene::Task& after) {
  if (before.settings.steps_per_action != after.settings.steps_per_action) {
    throw InputError("task.every cannot change once the task is loaded");
  }
  if (sizes_of(before) == sizes_of(after) && before.customs == after.customs &&
      before.command_names == after.command_names && before.group_names == after.group_names &&
      before.reward_names == after.reward_names && before.termination_names == after.termination_names) {
    return;
  }
  throw InputError(
      "only the numbers of a task can change once it is loaded, not what terms it has or their sizes; to switch a "
      "reward on later, start it with a weight of 0");
}

template <class Real>
void change_task(const scene::Task& task, const Storage& storage, const kernels::Task<Real>& placed) {
  storage.overwrite({placed.settings, 1}, std::vector{task.settings});
  for_each_table(placed, task, [&](const auto& table, const auto& entries) { storage.overwrite(table, entries); });
}

template kernels::Task<float> place_task(const scene::Task&, const Engine<float>&, Storage&, TaskArrays&);
template kernels::Task<double> place_task(const scene::Task&, const Engine<double>&, Storage&, TaskArrays&);
template void change_task(const scene::Task&, const Storage&, const kernels::Task<float>&);
template void change_task(const scene::Task&, const Storage&, const kernels::Task<double>&);

}  // namespace droves
