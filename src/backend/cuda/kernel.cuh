#pragma once

#include "backend/cuda/kernel_table.hpp"
#include "kernels/core/warp_team.cuh"

namespace droves::backend::cuda {

/// The same value, from where the assembler cannot see through. It would otherwise save a register by working out an
/// address in shared memory afresh in every inner loop, from special registers that are slow to read.
template <class T>
__device__ __forceinline__ T pinned(T value) {
  return __shfl_sync(~0U, value, threadIdx.x % 32);
}

__device__ __forceinline__ std::byte* pinned(std::byte* pointer) {
  return reinterpret_cast<std::byte*>(pinned(reinterpret_cast<std::uintptr_t>(pointer)));
}

__device__ __forceinline__ std::byte* pinned_as_shared(std::byte* pointer) {
  return static_cast<std::byte*>(
      __cvta_shared_to_generic(pinned(static_cast<unsigned>(__cvta_generic_to_shared(pointer)))));
}

/// The narrow phase is several times the size of the instruction cache, so an SM takes it as one block, whose warps
/// wait for each other between stages.
template <class Chosen>
inline constexpr bool keeps_together = std::is_same_v<Chosen, kernels::StepJob<float, kernels::Tier::scene>>;

template <class Chosen>
inline constexpr int most_block_threads = keeps_together<Chosen> ? 256 : 128;

/// 512 threads an SM hold a thread to 128 registers. Kernels with the narrow phase, or in f64, need all there are.
template <class Chosen>
inline constexpr int least_threads = 256;
template <kernels::Tier tier>
inline constexpr int least_threads<kernels::StepJob<float, tier>> = tier <= kernels::Tier::mesh ? 512 : 256;

/// Each team is resident for the whole launch, and takes world after world. With `AlwaysShared` the compiler knows that
/// the fast scratch is shared memory, and addresses it with cheaper instructions.
template <int Lanes, bool AlwaysShared, class Real, class Chosen>
__global__ void __launch_bounds__(most_block_threads<Chosen>, least_threads<Chosen> / most_block_threads<Chosen>)
    run_teams(const __grid_constant__ Context<Real> context, const TeamMemory memory,
              const __grid_constant__ Chosen job) {
  extern __shared__ __align__(16) std::byte shared[];
  const kernels::ScratchLayout& layout = context.layout;
  const int team_in_block = threadIdx.x / Lanes;
  const int team_in_warp = threadIdx.x % 32 / Lanes;
  const int team = blockIdx.x * (blockDim.x / Lanes) + team_in_block;
  const int teams = gridDim.x * (blockDim.x / Lanes);

  std::byte* spill = memory.spill + team * layout.spill_bytes;
  std::byte* fast = pinned_as_shared(shared + team_in_block * layout.fast_bytes);
  if (!AlwaysShared && memory.fast != nullptr) fast = memory.fast + std::size_t(team) * layout.fast_bytes;
  kernels::TeamScratch scratch(layout, fast, spill);
  if constexpr (AlwaysShared) {
    scratch.shared_rows = pinned_as_shared(scratch.rows);
    scratch.shared_entries = pinned_as_shared(scratch.entries);
  }
  scratch.rows = pinned(scratch.rows);
  scratch.entries = pinned(scratch.entries);

  // A warp goes on while its first team has a world.
  for (int index = team; kernels::WarpTeam<Lanes>::any_in_step(index - team_in_warp < context.batch.worlds);
       index += teams) {
    job(kernels::WarpTeam<Lanes, keeps_together<Chosen>>{}, context.model,
        kernels::World<Real>(context.batch, index, layout, scratch));
    __syncwarp();  // the next world overwrites the scratch
  }
}

template <int Lanes, bool AlwaysShared, class Real, class Chosen = kernels::StepJob<Real>>
Kernel kernel() {
  return {reinterpret_cast<const void*>(&run_teams<Lanes, AlwaysShared, Real, Chosen>), Lanes, AlwaysShared,
          most_block_threads<Chosen>, keeps_together<Chosen>};
}

}  // namespace droves::backend::cuda
