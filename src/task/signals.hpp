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
  std::vector<int> ahead{};      ///< of a reference [actions]
  Names labels{};                ///< what tells each from the others, unless its joint or its index does
};

/// A number of a vector or of a rotation.
struct NamedPart {
  int index;
  std::string name;
};

/// The entry's `parts`; by default x, y and z.
std::vector<NamedPart> vector_parts(const Value& entry);
/// The same of the form that its `as` chooses.
std::vector<NamedPart> rotation_parts(const Value& entry);
/// Leaves out the link or the part where there is only one.
std::string label_of(const TaskReader& reader, const std::vector<int>& links, int link,
                     const std::vector<NamedPart>& parts, const NamedPart& part);

struct SignalType {
  std::string name;
  Names keys;
  std::function<Signals(const Value& entry, TaskReader& reader)> read;
};

const std::vector<SignalType>& signal_types();

/// One for each joint.
std::vector<kernels::Signal> joint_signals(kernels::SignalKind kind, const std::vector<int>& joints);

}  // namespace droves::scene
