#include "backend/cpu/backend.hpp"

namespace droves::backend {

template <>
std::unique_ptr<Backend<double>> make_cpu_backend(int threads, Mapping mapping) {
  return std::make_unique<CpuBackend<double>>(
      threads,
      CpuSteps<double>{run_alone<double, kernels::StepJob<double>>, mapping == Mapping::teams ? nullptr : f64_limbs});
}

}  // namespace droves::backend
