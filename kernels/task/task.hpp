#pragma once

#include "kernels/core/world.hpp"
#include "kernels/episode/draw.hpp"
#include "kernels/sensors/tables.hpp"
#include "kernels/task/tables.hpp"

namespace droves::kernels {

inline constexpr int most_command_groups = 2;

/// In actions since the reset.
struct TaskCounters {
  std::uint32_t age;
  std::uint32_t next_push;
  std::uint32_t next_commands[most_command_groups];
};

/// The values of a custom term: flags for a termination or an event, and numbers for any other.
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

/// Names the random numbers of one push or one draw of commands.
struct Event {
  static constexpr int time = 8, standing = 9, heading = 10;  ///< the numbers before these are its values

  Purpose purpose;
  int kind;  ///< as in SteeredEvents, or none
  int first_key;
  int time_key;
};

/// A task on a device. All that may change during training lies in tables, where a captured graph finds it too.
template <class Real>
struct Task {
  const TaskSettings* settings = nullptr;
  Table<ActionFilter> action_filters;  ///< (actions)
  Table<Actuator> actuators;
  Table<Effector> effectors;
  Table<int> effector_joints;
  Table<int> feet;
  Table<int> pushed_links;
  Table<int> tracked_links;
  Table<Clip> clips;
  Table<Real> frames;
  Table<int> events;  ///< the custom terms that follow a reset
  Table<CommandGroup> command_groups;
  Table<Span> command_ranges;  ///< (commands)
  Table<Item> items;
  Table<Term> terms;
  Table<Column> columns;
  Table<Group> groups;
  Table<GroupArrays<Real>> group_arrays;
  Table<CustomValues<Real>> customs;
  Table<Reading<Real>> readings;  ///< (sensors)
  int samples = 0;
  Sensors<Real> sensors;
  SteeredEvents steered;

  // These have the world as their first axis; see Env for their meaning.
  WorldTable<Real> memory;
  TaskCounters* counters = nullptr;
  std::uint32_t* timers = nullptr;  ///< ages at which something is due
  Real* commands = nullptr;
  Real* random = nullptr;
  std::uint32_t* episode_steps = nullptr;
  std::uint32_t* terrain_levels = nullptr;  ///< null without a curriculum
  Real* item_values = nullptr;              ///< only within a launch
  Real* reward = nullptr;
  Real* reward_terms = nullptr;
  Real* last_returns = nullptr;
  std::uint32_t* last_episode_steps = nullptr;
  std::uint32_t* last_successes = nullptr;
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
  [[nodiscard]] DROVES_INLINE std::uint32_t* timers() const { return world.slice(task.timers, settings.timers); }
  [[nodiscard]] DROVES_INLINE Real* commands() const { return world.slice(task.commands, task.command_ranges.size); }
  [[nodiscard]] DROVES_INLINE const Real* samples() const { return world.slice(world.batch().samples, task.samples); }
  [[nodiscard]] DROVES_INLINE int rewards() const { return task.terms.size - settings.terminations; }
  /// Whether the action that has just ended was one of those that count for nothing.
  [[nodiscard]] DROVES_INLINE bool was_settling() const {
    return counters().age <= static_cast<std::uint32_t>(settings.settle);
  }

  /// Uniform in (-1, 1).
  [[nodiscard]] DROVES_INLINE Real symmetric(Purpose purpose, std::uint32_t stream, int index) const {
    return coarse_symmetric<Real>(
        random_bits(world.random_key(), purpose, stream, static_cast<std::uint32_t>(index)).first);
  }
  /// Uniform in (-1, 1), and new for each action.
  [[nodiscard]] DROVES_INLINE Real of_event(const Event& event, int number) const {
    const SteeredEvents& steered = task.steered;
    if (steered.counts != nullptr && event.kind != none) [[unlikely]] {
      const auto count = static_cast<int>(world.slice(steered.counts, SteeredEvents::kinds)[event.kind]);
      const int dimension =
          count < SteeredEvents::most
              ? steered.dimensions[(event.kind * SteeredEvents::most + count) * SteeredEvents::numbers + number]
              : none;
      if (dimension != none)
        return Real(2 * world.slice(steered.steering.numbers, steered.steering.width)[dimension] - 1);
    }
    const int key = number < Event::time ? event.first_key + number : event.time_key + number - Event::time;
    return symmetric(event.purpose, counters().age, key);
  }
  [[nodiscard]] DROVES_INLINE Real draw(Span span, const Event& event, int number) const {
    return Real(span.low) + Real(span.high - span.low) * (of_event(event, number) + 1) / 2;
  }
  /// The age at which an interval that starts now ends; never, for an interval of 0.
  [[nodiscard]] DROVES_INLINE std::uint32_t end_of(Span interval, const Event& event) const {
    if (interval.high == 0) return ~0U;
    return counters().age + larger(static_cast<std::uint32_t>(draw(interval, event, Event::time) + Real(0.5)), 1U);
  }
  /// Whether the age `next` has come. If so, or if the interval has since been shortened, it is drawn anew.
  [[nodiscard]] DROVES_INLINE bool is_due(std::uint32_t& next, Span interval, const Event& event) const {
    const bool due = counters().age >= next;
    if (due && task.steered.counts != nullptr && event.kind != none)
      ++world.slice(task.steered.counts, SteeredEvents::kinds)[event.kind];
    if (due || interval.high == 0 || next - counters().age > static_cast<std::uint32_t>(interval.high) + 1)
      next = end_of(interval, event);
    return due;
  }
};

/// Of the link at this place among those that are pushed. The first also times the pushes.
DROVES_INLINE Event push_event(int place = 0) { return {Purpose::push, place == 0 ? 0 : none, 8 * place, 6}; }

}  // namespace droves::kernels
