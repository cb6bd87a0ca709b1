#include "backend/cpu/backend.hpp"
#include "backend/cpu/instructions.hpp"

namespace droves::backend {

template <>
std::unique_ptr<Backend<float>> make_cpu_backend(int threads, Mapping mapping) {
  CpuSteps<float> steps{run_alone<float, kernels::StepJob<float>>, baseline_limbs};
  [[maybe_unused]] const Instructions instructions = best_instructions();
#ifdef DROVES_WITH_AVX
  if (instructions == Instructions::avx2) steps = {avx2_team_step, avx2_limbs};
  if (instructions == Instructions::avx512) steps = {avx2_team_step, avx512_limbs};
#endif
  if (mapping == Mapping::teams) steps.limbs = nullptr;
  return std::make_unique<CpuBackend<float>>(threads, steps);
}

}  // namespace droves::backend
