#pragma once

#include <stdexcept>

#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

template <class Real>
Kernel service_kernel(const Job<Real>& job) {
  return std::visit(
      []<class Chosen>(const Chosen&) -> Kernel {
        if constexpr (std::is_same_v<Chosen, kernels::StepJob<Real>>) {
          throw std::logic_error("the step has kernels of its own");
        } else {
          return kernel<8, false, Real, Chosen>();
        }
      },
      job);
}

}  // namespace droves::backend::cuda
