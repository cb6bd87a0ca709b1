#pragma once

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
  std::optional<int> frame{};        ///< the link in whose axes it is, or none for the world's
  std::vector<std::string> parts{};  ///< as the config chose them, if it did
};

/// A term whose values the user's code gives.
struct CustomTerm {
  enum class Role { termination, reward, observation };

  std::string name;
  Role role;
  int size = 1;

  bool operator==(const CustomTerm&) const = default;
};

/// Of a group of observations, as the config gives it.
struct History {
  int length = 1;       ///< of the terms that have none of their own
  std::string order{};  ///< `term`, or `time`, which is also what an empty one means

  bool operator==(const History&) const = default;
};

/// The config's `task`: the tables of kernels/task/tables.hpp, and the names that go with them.
struct Task {
  int tree = 0;  ///< of its robot
  kernels::TaskSettings settings;
  std::vector<double> action_clips;
  std::vector<kernels::Actuator> actuators;
  std::vector<kernels::Effector> effectors;
  std::vector<int> effector_joints;
  std::vector<int> feet;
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
