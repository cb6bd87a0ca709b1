#pragma once

#include <stdexcept>

#include "backend/cuda/kernel.cuh"
#include "backend/cuda/services.hpp"

namespace droves::backend::cuda {

/// In a training loop these jobs wait for memory more than they compute, and wider teams have more loads in flight.
template <class Chosen>
inline constexpr int service_lanes = narrowest_team;
template <class Real>
inline constexpr int service_lanes<kernels::TaskJob<Real>> = 16;
template <class Real>
inline constexpr int service_lanes<kernels::ResetJob<Real>> = 16;

template <class Real>
inline constexpr int service_lanes<kernels::SenseJob<Real>> = 16;

/// An SM then holds its share of 4,096 worlds at once.
template <>
inline constexpr int least_threads<kernels::TaskJob<float>> = 512;
template <>
inline constexpr int least_threads<kernels::ActJob<float>> = 512;
template <class Real>
inline constexpr int service_lanes<kernels::ActJob<Real>> = 16;

template <class Real>
Kernel service_kernel(const Job<Real>& job) {
  return std::visit(
      []<class Chosen>(const Chosen&) -> Kernel {
        if constexpr (std::is_same_v<Chosen, kernels::StepJob<Real>>) {
          throw std::logic_error("the step has kernels of its own");
        } else {
          return kernel<service_lanes<Chosen>, false, Real, Chosen>();
        }
      },
      job);
}

}  // namespace droves::backend::cuda
