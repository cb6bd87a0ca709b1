#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "config/parts.hpp"

namespace droves::scene {

/// What the readers of a task's sections share: the scene, the task so far, and the ways to name its parts.
class TaskReader {
 public:
  TaskReader(const Scene& scene, Task& task);

  const Scene& scene;
  Task& task;

  [[nodiscard]] const Joint& joint(int index) const { return *joints_.at(index); }
  [[nodiscard]] const Link& link(int index) const { return *links_.at(index); }
  /// The nominal first target, which actions and observations count from.
  [[nodiscard]] double rest(int index) const { return joint(index).rest.value_or(joint(index).position); }
  [[nodiscard]] const std::vector<Part>& joint_parts() const { return joint_parts_; }
  [[nodiscard]] int tree_of_link(int index) const { return link_trees_.at(index); }
  [[nodiscard]] int tree_of_joint(int index) const { return joint_trees_.at(index); }
  [[nodiscard]] int base() const { return task.settings.base; }
  /// The joints between a link and its root, from the root on.
  [[nodiscard]] std::vector<int> joints_carrying(int link) const;
  /// The links of the task's robot for which `test(index)` holds.
  template <class Test>
  [[nodiscard]] std::vector<int> robot_links(Test test) const {
    std::vector<int> picks;
    for (const Part& part : link_parts_) {
      if (link_trees_[part.index] == task.tree && test(part.index)) picks.push_back(part.index);
    }
    return picks;
  }

  /// The entry's `joints`; by default the robot's. A mimic follower must be named.
  [[nodiscard]] std::vector<int> joints(const Value& entry) const;
  /// The entry's `links`, or `otherwise`.
  [[nodiscard]] std::vector<int> links(const Value& entry, std::vector<int> otherwise) const;
  [[nodiscard]] std::vector<int> pick_links(const Value& patterns) const;
  [[nodiscard]] int pick_link(const Value& name) const;
  /// A link, or none for `word`.
  [[nodiscard]] int pick_link_or(const Value& name, const std::string& word) const;

  /// Overwrites `numbers` from the entry's `key`: one number for all, a list, or patterns over `joints`.
  void read_numbers(const Value& entry, std::string_view key, const Range& range, const std::vector<int>& joints,
                    std::vector<double>& numbers) const;

  // Each refuses the entry if the task lacks what it asks for.
  [[nodiscard]] const std::vector<int>& feet(const Value& entry) const;
  [[nodiscard]] kernels::Signal foot_memory(int foot, int field) const;
  /// The first number of a command.
  [[nodiscard]] int command(const Value& entry, const std::string& name) const;
  void need_clock(const Value& entry) const;

  /// The plain name of a link or a joint, or `robot/name` if others share it.
  [[nodiscard]] std::string link_name(int index) const;
  [[nodiscard]] std::string joint_name(int index) const;

  /// The first signal of a custom term. Entries of one name and role share it.
  kernels::Signal add_custom(const Value& entry, CustomTerm::Role role, int size = 1);
  /// The place of so many more numbers in a world's memory.
  int take_memory(std::size_t count);
  /// Rounded to the nearest.
  [[nodiscard]] int actions_in(double seconds) const;

 private:
  std::vector<Part> link_parts_;
  std::vector<Part> joint_parts_;
  std::vector<const Link*> links_;
  std::vector<int> link_trees_;
  std::vector<const Joint*> joints_;
  std::vector<int> joint_trees_;
};

/// The entries of a section, but for those that `false` has switched off.
std::vector<const Value*> entries_of(const Value* section);

template <class Type>
std::vector<Type> joined(std::initializer_list<std::vector<Type>> tables) {
  std::vector<Type> all;
  for (const std::vector<Type>& table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

/// The row of a table that `name` chooses.
template <class Type>
const Type& type_named(const std::vector<Type>& types, const Value& name) {
  return *std::ranges::find(types, name.as_choice(names_of(types)), &Type::name);
}

/// The keys with which a custom entry names its function.
inline const Names function_keys{"file", "function", "arguments"};
/// The `size` of a custom entry.
int read_custom_size(const Value& entry);

/// The row of a table that an entry's `type` chooses, or else its name. One that names a `file` is custom.
template <class Type>
const Type& type_of(const std::vector<Type>& types, const Value& entry) {
  if (const Value* given = entry.find("type")) return type_named(types, *given);
  const auto found = std::ranges::find(types, entry.find("file") != nullptr ? "custom" : entry.key, &Type::name);
  if (found != types.end()) return *found;
  entry.fail("has no `type`, and its name is none; the nearest type is \"" + nearest_name(entry.key, names_of(types)) +
             "\"");
}

/// One number, or `[low, high]`.
kernels::Span read_span(const Value& value, const Range& range);

/// The tree of the task's robot.
int choose_robot(const Value& config, const Scene& scene);

// The sections, in the order in which they are read.
/// The task's own keys. Unless it says otherwise, an action takes `every` steps.
void read_task_settings(const Value& config, int every, TaskReader& reader);
void read_actions(const Value& section, TaskReader& reader);
/// Lays out the memory, and reads the commands, the pushes and the reset events.
void read_events(const Value& config, TaskReader& reader);
void read_commands(const Value* section, TaskReader& reader);
void read_pushes(const Value& entry, TaskReader& reader);
void read_terminations(const Value* section, TaskReader& reader);
void read_rewards(const Value* section, TaskReader& reader);
void read_observations(const Value& section, TaskReader& reader);
/// One entry of `observations`.
void read_group(const Value& entry, TaskReader& reader);

/// Whether the config or a draw gives a joint this gain.
bool has_gain(const TaskReader& reader, int joint, Field gain);

/// The entry's `every`, in actions; 0 if it has none.
kernels::Span read_interval(const Value& entry, const Task& task);

}  // namespace droves::scene
