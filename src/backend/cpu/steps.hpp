#pragma once

#include "backend/context.hpp"

// The ways in which a CPU takes steps.
namespace droves::backend {

/// Not inlined, so that every world runs the same instructions however the loop around it is compiled.
template <class Real, class Chosen>
[[gnu::noinline]] void run_alone(const Context<Real>& context, int world, const kernels::TeamScratch& scratch,
                                 const Chosen& job) {
  job(kernels::SerialTeam{}, context.model, kernels::World<Real>({context.batch, world}, context.layout, scratch));
}

/// A team of one lane does a job for one world.
template <class Real>
using TeamStep = void (*)(const Context<Real>&, int world, const kernels::TeamScratch&, const kernels::StepJob<Real>&);

/// What a thread lends to a pack.
template <class Real>
struct PackTools {
  std::byte* scratch;
  TeamStep<Real> team_step;  ///< for the steps that it hands over
  kernels::TeamScratch team_scratch;
  void (*watch)(const Context<Real>&, int world, const kernels::WatchedSteps<Real>&, int done);
};

/// The limb mapping for one size of robot.
template <class Real>
struct LimbKernel {
  /// Readies a thread's scratch.
  void (*prepare)(const Context<Real>&, std::byte* scratch) = nullptr;
  /// Does a job for the worlds from `first_world` on that fit a pack.
  void (*step)(const Context<Real>&, int first_world, const PackTools<Real>&, const kernels::StepJob<Real>&) = nullptr;
  int worlds = 1;
  std::size_t scratch_bytes = 0;
};

/// `size` is in `limb_sizes`. Each is in a file that is compiled for those instructions.
LimbKernel<float> baseline_limbs(int size);
LimbKernel<float> avx2_limbs(int size);
LimbKernel<float> avx512_limbs(int size);
LimbKernel<double> f64_limbs(int size);

void avx2_team_step(const Context<float>& context, int world, const kernels::TeamScratch& scratch,
                    const kernels::StepJob<float>& job);
TeamStep<double> f64_team_step();

}  // namespace droves::backend
