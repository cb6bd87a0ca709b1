#pragma once

#include "policy/call.hpp"

// ONNX's recurrent layers, unrolled over their sequence.
namespace droves::policy {

Tensor lstm(const Call& call);
Tensor gru(const Call& call);

}  // namespace droves::policy
