#include "backend/cpu/steps.hpp"

namespace droves::backend {

/// Only what is inlined here gets the instructions. With a compiler flag, other files could be linked to a shared
/// template that has them.
[[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten]] static void step(const Context<float>& shared, int world,
                                                                    kernels::TeamScratch scratch,
                                                                    kernels::StepJob<float> job) {
  const Context<float> context = shared;  // of a copy the compiler knows that no write to the scratch changes it
  job(kernels::SerialTeam{}, context.model, kernels::World<float>({context.batch, world}, context.layout, scratch));
}

void avx2_team_step(const Context<float>& context, int world, const kernels::TeamScratch& scratch,
                    const kernels::StepJob<float>& job) {
  step(context, world, scratch, job);
}

}  // namespace droves::backend
