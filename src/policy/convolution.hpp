#pragma once

#include "policy/call.hpp"

namespace droves::policy {

/// ONNX's Conv, over one or two axes.
Tensor convolution(const Call& call);

}  // namespace droves::policy
