#include <numbers>

#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

using kernels::CommandGroup;
using kernels::CommandKind;

void add_number(const Value& entry, const std::string& part, kernels::Span span, Task& task) {
  task.command_ranges.push_back(span);
  task.command_names.push_back(entry.key + (part.empty() ? "" : ".") + part);
}

kernels::Span span_of(const Value& entry, const std::string& key) {
  const Value* given = entry.find(key);
  return given != nullptr ? read_span(*given, range::finite) : kernels::Span{};
}

bool has_any(const Value& entry, const Names& keys) {
  return std::ranges::any_of(keys, [&](const std::string& key) { return entry.find(key) != nullptr; });
}

void read_velocity(const Value& entry, Task& task, CommandGroup& group) {
  entry.allow_keys({"x", "y", "yaw", "every", "standing", "heading", "heading_gain"});
  for (const char* part : {"x", "y", "yaw"}) add_number(entry, part, span_of(entry, part), task);
  group.standing = number_or(entry, "standing", 0, range::fraction);
  if (const Value* heading = section(entry, "heading")) {
    if (entry.find("yaw") == nullptr) heading->fail("needs `yaw`, the range of rates at which it is steered to");
    group.heading = read_span(*heading, range::finite);
    group.heading_gain = number_or(entry, "heading_gain", 0.5, range::positive);
  }
  task.settings.velocity_command = group.first;
}

void read_goal_orientation(const Value& entry, Task& task) {
  constexpr double pi = std::numbers::pi;
  kernels::Goal& goal = task.settings.goal;
  goal.has_orientation = has_any(entry, {"roll", "pitch", "yaw"});
  if (const Value* given = section(entry, "orientation")) {
    goal.is_uniform = given->as_choice({"any"}) == "any";
    if (goal.has_orientation) given->fail("does not go with `roll`, `pitch` or `yaw`");
    goal.has_orientation = true;
  }
  if (!goal.has_orientation) return;
  add_number(entry, "qx", goal.is_uniform ? kernels::Span{-pi, pi} : span_of(entry, "roll"), task);
  add_number(entry, "qy", goal.is_uniform ? kernels::Span{-1, 1} : span_of(entry, "pitch"), task);
  add_number(entry, "qz", goal.is_uniform ? kernels::Span{-pi, pi} : span_of(entry, "yaw"), task);
  add_number(entry, "qw", {}, task);
}

void read_goal(const Value& entry, TaskReader& reader, CommandGroup& group) {
  const Names of_success{"distance", "angle", "hold", "redraw"};
  entry.allow_keys(Names{"x", "y", "z", "roll", "pitch", "yaw", "orientation", "every", "object"} + of_success);
  Task& task = reader.task;
  kernels::Goal& goal = task.settings.goal;
  group.kind = CommandKind::goal;
  goal.command = group.first;
  for (const char* part : {"x", "y", "z"}) add_number(entry, part, span_of(entry, part), task);
  read_goal_orientation(entry, task);
  goal.has_position = has_any(entry, {"x", "y", "z"}) || !goal.has_orientation;
  if (!has_any(entry, of_success + Names{"object"})) return;

  goal.object = reader.pick_link(required(entry, "object"));
  goal.distance = number_or(entry, "distance", 0.03, range::not_negative);
  goal.angle = number_or(entry, "angle", 0.4, {0, std::numbers::pi, "an angle from 0 to pi"});
  goal.hold = std::max(reader.actions_in(number_or(entry, "hold", 0, range::not_negative)), 1);
  const Value* redraw = entry.find("redraw");
  goal.redraws = redraw == nullptr || redraw->as_flag();
  task.settings.memory.goal = reader.take_memory(kernels::GoalMemory::size);
}

void read_custom_command(const Value& entry, TaskReader& reader, CommandGroup& group) {
  entry.allow_keys(Names{"type", "size", "every"} + function_keys);
  if (const Value* type = entry.find("type")) static_cast<void>(type->as_choice({"custom"}));
  const int size = read_custom_size(entry);
  for (int i = 0; i < size; ++i) add_number(entry, size == 1 ? "" : std::to_string(i), {}, reader.task);
  group.kind = CommandKind::custom;
  group.counter = reader.task.settings.timers++;
  group.custom = reader.add_custom(entry, CustomTerm::Role::command, size).subject;
}

}  // namespace

void read_commands(const Value* section, TaskReader& reader) {
  Task& task = reader.task;
  const Names built_in{"velocity", "goal", "motion"};
  int counters = 0;
  for (const Value* entry : entries_of(section)) {
    const bool is_custom = has_any(*entry, {"type", "file"}) && !contains(built_in, entry->key);
    if (!is_custom && !contains(built_in, entry->key))
      refuse_unknown_key(entry->place, entry->key, built_in, section->path);
    CommandGroup group{static_cast<int>(task.command_ranges.size()), 0, read_interval(*entry, task), 0, {}};
    if (is_custom) {
      read_custom_command(*entry, reader, group);
    } else if (entry->key == "motion") {
      group.kind = CommandKind::motion;
      read_motion(*entry, reader);
      for (const char* part : {"clip", "time"}) add_number(*entry, part, {}, task);
    } else {
      group.counter = counters++;
      entry->key == "goal" ? read_goal(*entry, reader, group) : read_velocity(*entry, task, group);
    }
    group.size = static_cast<int>(task.command_ranges.size()) - group.first;
    task.command_groups.push_back(group);
  }
}

}  // namespace droves::scene
