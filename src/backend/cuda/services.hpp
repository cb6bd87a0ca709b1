#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/kernel_table.hpp"

namespace droves::backend::cuda {

/// The kernel for any job but the step.
template <class Real>
Kernel service_kernel(const Job<Real>& job);

}  // namespace droves::backend::cuda
