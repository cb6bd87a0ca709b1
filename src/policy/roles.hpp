#pragma once

#include <string>
#include <vector>

#include "policy/onnx_file.hpp"

namespace droves::policy {

/// What a graph's inputs and outputs are for. It points into the model.
struct Roles {
  /// An input that gets what an output gave at the action before.
  struct Memory {
    const onnx::Input* input;
    std::string output;
  };

  std::string actions;
  std::vector<const onnx::Input*> observations;
  std::vector<Memory> memories;
  std::vector<const onnx::Node*> nodes;  ///< that the actions and the memories need, in order
};

Roles find_roles(const onnx::Model& model);

}  // namespace droves::policy
