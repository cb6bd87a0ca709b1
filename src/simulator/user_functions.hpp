#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "droves/simulator.hpp"
#include "scene/task.hpp"

namespace droves {

/// The functions that a task names by file, in a study or under a simulator's control. An Env is given its own.
class UserFunctions {
 public:
  /// What they can read.
  struct Setting {
    Simulator* simulator;
    const scene::Task& task;
    Array commands, episode_steps, terminated, random;
  };

  UserFunctions() = default;
  UserFunctions(const UserFunctions&) = delete;
  UserFunctions& operator=(const UserFunctions&) = delete;
  virtual ~UserFunctions() = default;

  /// Those that they depend on.
  [[nodiscard]] virtual std::vector<std::filesystem::path> files() const = 0;
  /// Calls one of the task's custom terms, as Env::Term. The arrays' first row is that of `first_world`.
  virtual void call(std::size_t term, const Array& values, std::int64_t first_world) = 0;
};

using FunctionFactory = std::function<std::unique_ptr<UserFunctions>(const UserFunctions::Setting&)>;

}  // namespace droves
