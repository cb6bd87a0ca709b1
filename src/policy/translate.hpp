#pragma once

#include "policy/network.hpp"
#include "policy/roles.hpp"

namespace droves::policy {

/// Throws InputError, whose message does not name the file.
Network translate(const onnx::Model& model, const Roles& roles);

}  // namespace droves::policy
