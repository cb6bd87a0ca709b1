#pragma once

#include "backend/cuda/kernel_table.hpp"
#include "backend/cuda/pinned.cuh"
#include "kernels/core/warp_team.cuh"

namespace droves::backend::cuda {

/// The narrow phase is several times the size of the instruction cache, so an SM takes small worlds' steps as one
/// block, whose warps wait for each other between stages.
template <bool AlwaysShared>
inline constexpr int most_block_threads = AlwaysShared ? 256 : 128;

/// That an SM must be able to hold. So many leave each all the registers that it can have.
template <class Chosen>
inline constexpr int least_threads = 256;

/// Each team is resident for the whole launch, and takes world after world. With `AlwaysShared` the compiler knows that
/// the fast scratch is shared memory, and addresses it with cheaper instructions.
template <int Lanes, bool AlwaysShared, class Real, class Chosen>
__global__ void __launch_bounds__(most_block_threads<AlwaysShared>,
                                  least_threads<Chosen> / most_block_threads<AlwaysShared>)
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
    job(kernels::WarpTeam<Lanes, AlwaysShared>{}, context.model,
        kernels::World<Real>({context.batch, index}, layout, scratch));
    __syncwarp();  // the next world overwrites the scratch
  }
}

template <int Lanes, bool AlwaysShared, class Real, class Chosen = kernels::StepJob<Real>>
Kernel kernel() {
  return {reinterpret_cast<const void*>(&run_teams<Lanes, AlwaysShared, Real, Chosen>),
          Lanes,
          Lanes,
          AlwaysShared ? FastScratch::shared : FastScratch::either,
          AlwaysShared,
          most_block_threads<AlwaysShared>};
}

}  // namespace droves::backend::cuda
