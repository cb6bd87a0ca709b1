#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/study/tables.hpp"

namespace droves::scene {

/// What sets the commands in a study, every `every` steps.
struct Control {
  enum class Type { hold, random, trajectory, policy, python, library };

  Type type = Type::hold;
  int every = 4;
  double scale = 0.25;  ///< of random targets: target = rest + scale * U(-1, 1) [rad or m]

  std::filesystem::path file{};  ///< of a trajectory, a policy or the user's code
  std::string place{};           ///< where the config names it, for messages
  bool mixed_precision = false;  ///< a policy may use tensor cores
  bool checks_metadata = true;   ///< of a policy
  std::string class_name{};      ///< in a Python file; empty for the only one that has `act`
  std::string arguments = "{}";  ///< for the user's code, as a JSON object

  std::vector<kernels::FollowedCommand> columns{};  ///< of a trajectory
  bool interpolates = true;
  std::vector<double> times{};     ///< rising [s]
  std::vector<double> commands{};  ///< (times, columns)

  /// Whether it turns observations into actions.
  [[nodiscard]] bool acts() const { return type >= Type::policy; }
};

}  // namespace droves::scene
