#pragma once

#include <functional>

#include "task/reader.hpp"

namespace droves::scene {

/// The numbers that an entry names.
struct Signals {
  std::vector<kernels::Signal> list{};
  std::vector<int> joints{};
  std::vector<int> links{};
  std::optional<int> frame{};
  bool count_from_rest = false;  ///< in an observation
};

struct SignalType {
  std::string name;
  Names keys;
  std::function<Signals(const Value& entry, TaskReader& reader)> read;
};

const std::vector<SignalType>& signal_types();

/// One for each joint.
std::vector<kernels::Signal> joint_signals(kernels::SignalKind kind, const std::vector<int>& joints);

}  // namespace droves::scene
