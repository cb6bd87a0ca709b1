#pragma once

#include "policy/call.hpp"

namespace droves::policy {

/// By their names in ONNX. Each gives its node's first output, enters any others itself, and throws InputError.
const std::map<std::string, Tensor (*)(const Call&)>& operators();

}  // namespace droves::policy
