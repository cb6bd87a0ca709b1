#include "backend/cpu/backend.hpp"
#include "backend/cpu/instructions.hpp"
#include "droves/error.hpp"

namespace droves::backend {

template <>
std::unique_ptr<Backend<float>> make_cpu_backend(int threads, Mapping mapping) {
  const Instructions instructions = best_instructions();
  CpuSteps<float> steps{};
#ifdef DROVES_WITH_BASELINE
  if (instructions == Instructions::baseline) steps = {run_alone<float, kernels::StepJob<float>>, baseline_limbs};
#endif
#ifdef DROVES_WITH_AVX2
  if (instructions == Instructions::avx2) steps = {avx2_team_step, avx2_limbs};
#endif
#ifdef DROVES_WITH_AVX512
  if (instructions == Instructions::avx512) steps = {avx2_team_step, avx512_limbs};
#endif
  if (steps.team == nullptr) {
    throw InputError("this build has no code for the instruction set " + name_of(instructions) +
                     ", as it was made for one processor; build again with -DDROVES_THIS_CPU=OFF");
  }
  if (mapping == Mapping::teams) steps.limbs = nullptr;
  return std::make_unique<CpuBackend<float>>(threads, steps);
}

}  // namespace droves::backend
