#include "simulator/task_bank.hpp"

#include <tuple>

#include "droves/error.hpp"

namespace droves {
namespace {

/// Whether an item needs the terminations' outcome, or a function that may read it.
bool is_late(const kernels::Item& item, const scene::Task& task) {
  const kernels::Signal& signal = item.value;
  return signal.kind == kernels::SignalKind::terminated ||
         (signal.kind == kernels::SignalKind::custom &&
          task.customs[signal.subject].role == scene::CustomTerm::Role::reward);
}

/// Lanes that read the same kind of signal run in step, so a device has those side by side.
std::vector<kernels::Item> sorted_items(const scene::Task& task) {
  std::vector<kernels::Item> items = task.items;
  for (int i = 0; i < std::ssize(items); ++i) items[i].place = i;
  std::ranges::stable_sort(items, {}, [&](const kernels::Item& item) {
    return std::tuple(is_late(item, task), item.value.kind, item.reference.kind, item.factor.kind);
  });
  return items;
}

/// Likewise.
std::vector<kernels::Column> sorted_columns(const scene::Task& task) {
  std::vector<kernels::Column> columns = task.columns;
  for (int g = 0; g < std::ssize(task.groups); ++g) {
    for (int c = task.groups[g].first_column; c < task.groups[g].first_column + task.groups[g].columns; ++c) {
      columns[c].number = c;
      columns[c].group = g;
    }
  }
  std::ranges::stable_sort(columns, {}, [](const kernels::Column& column) { return column.signal.kind; });
  return columns;
}

std::vector<kernels::TaskSettings> settings_of(const scene::Task& task) {
  kernels::TaskSettings settings = task.settings;
  settings.early_items =
      static_cast<int>(std::ranges::count_if(task.items, [&](const auto& item) { return !is_late(item, task); }));
  return {settings};
}

/// Calls `visit(table, entries)` for each table that the config fills.
template <class Placed, class Visit>
void for_each_table(Placed& placed, const scene::Task& task, Visit visit) {
  visit(placed.action_filters, task.action_filters);
  visit(placed.actuators, task.actuators);
  visit(placed.effectors, task.effectors);
  visit(placed.effector_joints, task.effector_joints);
  visit(placed.feet, task.feet);
  visit(placed.pushed_links, task.pushed_links);
  visit(placed.tracked_links, task.tracked_links);
  visit(placed.command_groups, task.command_groups);
  visit(placed.command_ranges, task.command_ranges);
  visit(placed.items, sorted_items(task));
  visit(placed.terms, task.terms);
  visit(placed.columns, sorted_columns(task));
  visit(placed.groups, task.groups);
}

/// The size of everything that is allocated for a task.
std::vector<std::size_t> sizes_of(const scene::Task& task) {
  const kernels::TaskSettings& settings = task.settings;
  std::vector<std::size_t> sizes{task.start_levels ? 1U : 0U};
  for (const int size : {settings.memory.size, settings.memory.returns, settings.timers, settings.random_numbers})
    sizes.push_back(size);
  const kernels::Task<float> unused;
  for_each_table(unused, task, [&](const auto& /*table*/, const auto& entries) { sizes.push_back(entries.size()); });
  for (const kernels::Group& group : task.groups) {
    sizes.push_back(group.columns);
    sizes.push_back(group.size);
  }
  for (const kernels::Column& column : task.columns) {
    sizes.push_back(column.oldest);
    sizes.push_back(column.ring);
  }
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
  std::vector<int> events;
  for (const scene::CustomTerm& term : task.customs) {
    if (term.role == Role::event) events.push_back(static_cast<int>(pointers.size()));
    kernels::CustomValues<Real>& own = pointers.emplace_back();
    own.numbers.stride = term.size;
    const bool has_flags = term.role == Role::termination || term.role == Role::event;
    const Array::Shape axes = term.role == Role::reward ? Array::Shape{} : Array::Shape{term.size};
    arrays.customs.push_back(has_flags ? storage.reserve(own.flags, {}) : storage.reserve(own.numbers.data, axes));
  }
  placed.customs = storage.upload(pointers);
  placed.events = storage.upload(events);
}

}  // namespace

template <class Real>
kernels::Task<Real> place_task(const scene::Task& task, Engine<Real>& engine, Storage& storage, TaskArrays& arrays) {
  kernels::Task<Real> placed;
  placed.settings = storage.upload(settings_of(task)).data;
  for_each_table(placed, task, [&](auto& table, const auto& entries) { table = storage.upload(entries); });
  std::vector<kernels::Reading<Real>> readings;
  for (int sensor = 0; sensor < engine.sensors().infos.size; ++sensor) {
    using enum kernels::ImageKind;
    const Array& array = engine.reading(sensor);
    readings.push_back({array.data(), static_cast<int>(array.size() / array.shape()[0]),
                        array.type() == DataType::byte  ? color
                        : array.type() == DataType::i32 ? segmentation
                                                        : depth});
  }
  placed.readings = storage.upload(readings);
  placed.samples = static_cast<int>(engine.arrays().samples.shape()[1]);
  placed.sensors = engine.sensors();
  if (task.motion) {
    placed.clips = storage.upload(task.motion->clips);
    placed.frames = storage.upload(std::vector<Real>(task.motion->frames.begin(), task.motion->frames.end()));
  }

  placed.memory.stride = task.settings.memory.size;
  storage.keep("task_memory", placed.memory.data, {placed.memory.stride});
  storage.keep("task_counters", placed.counters, {});
  arrays.commands = storage.keep("task_commands", placed.commands, {placed.command_ranges.size});
  arrays.episode_steps = storage.keep("episode_steps", placed.episode_steps, {});
  arrays.terrain_level = storage.keep("terrain_level", placed.terrain_levels, {});
  if (!task.start_levels) placed.terrain_levels = nullptr;
  if (task.settings.timers > 0) storage.keep("task_timers", placed.timers, {task.settings.timers});
  const int random = task.settings.random_numbers;
  arrays.random =
      random > 0 ? storage.keep("task_random", placed.random, {random}) : storage.reserve(placed.random, {0});

  place_groups(task, storage, placed, arrays);
  place_customs(task, storage, placed, arrays);

  storage.reserve(placed.item_values, {placed.items.size});
  arrays.reward = storage.reserve(placed.reward, {});
  arrays.reward_terms = storage.reserve(placed.reward_terms, {std::ssize(task.reward_names)});
  arrays.last_returns = storage.reserve(placed.last_returns, {std::ssize(task.reward_names)});
  arrays.last_episode_steps = storage.reserve(placed.last_episode_steps, {});
  arrays.last_successes = storage.reserve(placed.last_successes, {});
  arrays.termination_terms = storage.reserve(placed.termination_terms, {task.settings.terminations});
  arrays.terminated = storage.reserve(placed.terminated, {});
  arrays.truncated = storage.reserve(placed.truncated, {});
  arrays.done = storage.reserve(placed.done, {});
  arrays.failure = storage.reserve(placed.failure, {});
  if (task.settings.pushes.duration > 0) engine.external_force();  // which a state has as its last part
  return placed;
}

void expect_same_form(const scene::Task& before, const scene::Task& after) {
  if (before.settings.steps_per_action != after.settings.steps_per_action) {
    throw InputError("task.every cannot change once the task is loaded");
  }
  if (before.motion != after.motion)
    throw InputError("the clips and the links of a motion cannot change once it is loaded");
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
  storage.overwrite({placed.settings, 1}, settings_of(task));
  for_each_table(placed, task, [&](const auto& table, const auto& entries) { storage.overwrite(table, entries); });
}

template kernels::Task<float> place_task(const scene::Task&, Engine<float>&, Storage&, TaskArrays&);
template kernels::Task<double> place_task(const scene::Task&, Engine<double>&, Storage&, TaskArrays&);
template void change_task(const scene::Task&, const Storage&, const kernels::Task<float>&);
template void change_task(const scene::Task&, const Storage&, const kernels::Task<double>&);

}  // namespace droves
