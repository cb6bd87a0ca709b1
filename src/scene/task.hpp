#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/task/tables.hpp"

namespace droves::scene {

/// An entry of `actions`, or a term of an observation: what its numbers stand for.
struct Slice {
  std::string name;
  std::string type;
  int first = 0;  ///< action, or column
  int size = 0;
  std::vector<int> joints{};
  std::vector<int> links{};
  std::optional<int> frame{};         ///< the link in whose axes it is, or none for the world's
  std::vector<std::string> parts{};   ///< as the config chose them, if it did
  std::string form{};                 ///< of a rotation, if the config chose one
  std::vector<int> ahead{};           ///< of a reference [actions]
  std::vector<std::int64_t> image{};  ///< its axes, if it is the whole of one
};

/// A part of a task that the user's code does.
struct CustomTerm {
  enum class Role { termination, reward, observation, command, action, event };

  std::string name;
  Role role;
  int size = 1;
  std::filesystem::path file{};  ///< of Python; empty if the function is given to the Env
  std::string function{};
  std::string arguments = "{}";  ///< as a JSON object

  [[nodiscard]] const char* role_name() const {
    constexpr std::array names{"termination", "reward", "observation", "command", "action", "event"};
    return names.at(static_cast<std::size_t>(role));
  }
  bool operator==(const CustomTerm&) const = default;
};

/// Of a group of observations, as the config gives it.
struct History {
  int length = 1;       ///< of the terms that have none of their own
  std::string order{};  ///< `term`, or `time`, which is also what an empty one means

  bool operator==(const History&) const = default;
};

/// Clips at the rate of a task's actions; see kernels::Motion.
struct MotionLibrary {
  std::string source;  ///< all that it depends on in the config, so that a change of the task need not load it again
  std::vector<std::string> names;
  std::vector<kernels::Clip> clips;
  std::vector<double> frames;
};

/// Whether a signal has a value only at the end of an action.
inline bool is_per_action(const kernels::Signal& signal) {
  using Kind = kernels::SignalKind;
  return signal.kind == Kind::joint_acceleration || signal.kind == Kind::custom || signal.kind >= Kind::motion_left;
}

/// The config's `task`: the tables of kernels/task/tables.hpp, and the names that go with them.
struct Task {
  int tree = 0;  ///< of its robot
  kernels::TaskSettings settings;
  std::vector<kernels::ActionFilter> action_filters;
  std::vector<kernels::Actuator> actuators;
  std::vector<kernels::Effector> effectors;
  std::vector<int> effector_joints;
  std::vector<int> feet;
  std::vector<int> pushed_links;
  std::vector<int> tracked_links;  ///< the motion's `links`, and then its anchor if that is none of them
  int scored_links = 0;            ///< so many are its `links`
  std::shared_ptr<const MotionLibrary> motion;
  std::vector<kernels::CommandGroup> command_groups;
  std::vector<kernels::Span> command_ranges;
  std::vector<kernels::Item> items;
  std::vector<kernels::Term> terms;
  std::vector<kernels::Column> columns;
  std::vector<kernels::Group> groups;
  std::optional<int> start_levels;  ///< under a curriculum, worlds start on so many of the easiest levels

  std::vector<Slice> actions;
  std::vector<std::vector<Slice>> observations;  ///< (groups)
  std::vector<History> histories;                ///< (groups)
  std::vector<CustomTerm> customs;
  std::vector<std::string> command_names;
  std::vector<std::string> group_names;
  std::vector<std::string> termination_names;
  std::vector<std::string> reward_names;
};

}  // namespace droves::scene
