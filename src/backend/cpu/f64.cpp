#include "backend/cpu/backend.hpp"

namespace droves::backend {

template <>
std::unique_ptr<Backend<double>> make_cpu_backend(int threads, Mapping mapping) {
  return std::make_unique<CpuBackend<double>>(
      threads, CpuSteps<double>{f64_team_step(), mapping == Mapping::teams ? nullptr : f64_limbs});
}

}  // namespace droves::backend
