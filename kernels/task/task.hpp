#pragma once

#include "kernels/core/world.hpp"
#include "kernels/episode/draw.hpp"
#include "kernels/task/tables.hpp"

namespace droves::kernels {

inline constexpr int most_command_groups = 2;

/// In actions since the reset.
struct TaskCounters {
  std::uint32_t age;
  std::uint32_t next_push;
  std::uint32_t next_commands[most_command_groups];
};

/// The values of a custom term: flags for a termination, and numbers for any other.
template <class Real>
struct CustomValues {
  WorldTable<Real> numbers;
  std::uint8_t* flags;
};

template <class Real>
struct GroupArrays {
  Real* observations;  ///< (worlds, history, columns)
  Real* final_observations;
};

/// Where a Steering has the random numbers of pushes and commands. They are found by how many such events a world has
/// had, and not by its age, so that moving one event in time leaves what the later ones draw as it is.
struct SteeredEvents {
  static constexpr int most = 32;                        ///< of each kind; later ones are not steered
  static constexpr int numbers = 12;                     ///< that one can draw
  static constexpr int kinds = 1 + most_command_groups;  ///< pushes come first

  Steering steering;
  Table<int> dimensions;            ///< (kinds, most, numbers), or none
  std::uint32_t* counts = nullptr;  ///< (worlds, kinds); null without steering
};

/// A task on a device. All that may change during training lies in tables, where a captured graph finds it too.
template <class Real>
struct Task {
  const TaskSettings* settings = nullptr;
  Table<double> action_clips;  ///< (actions)
  Table<Actuator> actuators;
  Table<Effector> effectors;
  Table<int> effector_joints;
  Table<int> feet;
  Table<CommandGroup> command_groups;
  Table<Span> command_ranges;  ///< (commands)
  Table<Item> items;
  Table<Term> terms;
  Table<Column> columns;
  Table<Group> groups;
  Table<GroupArrays<Real>> group_arrays;
  Table<CustomValues<Real>> customs;
  Table<WorldTable<Real>> readings;  ///< (sensors)
  int samples = 0;
  SteeredEvents events;

  // These have the world as their first axis; see Env for their meaning.
  WorldTable<Real> memory;
  TaskCounters* counters = nullptr;
  Real* commands = nullptr;
  std::uint32_t* episode_steps = nullptr;
  std::uint32_t* terrain_levels = nullptr;  ///< null without a curriculum
  Real* item_values = nullptr;              ///< only within a launch
  Real* reward = nullptr;
  Real* reward_terms = nullptr;
  Real* last_returns = nullptr;
  std::uint32_t* last_episode_steps = nullptr;
  std::uint8_t* termination_terms = nullptr;
  std::uint8_t* terminated = nullptr;
  std::uint8_t* truncated = nullptr;
  std::uint8_t* done = nullptr;
  std::uint32_t* failure = nullptr;
};

/// A task in one world.
template <class Real, class Source = World<Real>>
struct Episode {
  const Model<Real>& model;
  const Source& world;
  const Task<Real>& task;
  /// A study also looks between the ends of actions. It gives the time then, and how long the action has lasted [s].
  double time = none;
  double action_time = task.settings->step_duration;
  const TaskSettings& settings = *task.settings;

  [[nodiscard]] DROVES_INLINE Real* memory() const { return task.memory.of(world.index()); }
  [[nodiscard]] DROVES_INLINE TaskCounters& counters() const { return task.counters[world.index()]; }
  [[nodiscard]] DROVES_INLINE Real* commands() const { return world.slice(task.commands, task.command_ranges.size); }
  [[nodiscard]] DROVES_INLINE const Real* samples() const { return world.slice(world.batch().samples, task.samples); }
  [[nodiscard]] DROVES_INLINE int rewards() const { return task.terms.size - settings.terminations; }

  /// Uniform in (-1, 1).
  [[nodiscard]] DROVES_INLINE Real symmetric(Purpose purpose, std::uint32_t stream, int index) const {
    return coarse_symmetric<Real>(
        random_bits(world.random_key(), purpose, stream, static_cast<std::uint32_t>(index)).first);
  }
  /// The kind of event that draws a number. Each group has three commands, and after all those, three other numbers.
  [[nodiscard]] DROVES_INLINE int kind_of(Purpose purpose, int index) const {
    return purpose == Purpose::push ? 0 : 1 + index % task.command_ranges.size / 3;
  }
  /// Uniform in (-1, 1), and new for each action.
  [[nodiscard]] DROVES_INLINE Real of_event(Purpose purpose, int index) const {
    const SteeredEvents& events = task.events;
    if (events.counts != nullptr) [[unlikely]] {
      const int kind = kind_of(purpose, index);
      const auto count = static_cast<int>(world.slice(events.counts, SteeredEvents::kinds)[kind]);
      const int dimension =
          count < SteeredEvents::most
              ? events.dimensions[(kind * SteeredEvents::most + count) * SteeredEvents::numbers + index]
              : none;
      if (dimension != none)
        return Real(2 * world.slice(events.steering.numbers, events.steering.width)[dimension] - 1);
    }
    return symmetric(purpose, counters().age, index);
  }
  [[nodiscard]] DROVES_INLINE Real draw(Span span, Purpose purpose, int index) const {
    return Real(span.low) + Real(span.high - span.low) * (of_event(purpose, index) + 1) / 2;
  }
  /// The age at which an interval that starts now ends; never, for an interval of 0.
  [[nodiscard]] DROVES_INLINE std::uint32_t end_of(Span interval, Purpose purpose, int index) const {
    if (interval.high == 0) return ~0U;
    return counters().age + larger(static_cast<std::uint32_t>(draw(interval, purpose, index) + Real(0.5)), 1U);
  }
  /// Whether the age `next` has come. If so, or if the interval has since been shortened, it is drawn anew.
  [[nodiscard]] DROVES_INLINE bool is_due(std::uint32_t& next, Span interval, Purpose purpose, int index) const {
    const bool due = counters().age >= next;
    if (due && task.events.counts != nullptr)
      ++world.slice(task.events.counts, SteeredEvents::kinds)[kind_of(purpose, index)];
    if (due || interval.high == 0 || next - counters().age > static_cast<std::uint32_t>(interval.high) + 1)
      next = end_of(interval, purpose, index);
    return due;
  }
};

}  // namespace droves::kernels
