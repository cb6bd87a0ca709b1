#pragma once

#include "backend/cuda/hand_over.cuh"
#include "kernels/core/warp_team.cuh"

namespace droves::backend::cuda {

template <class Real>
__device__ void hand_over(const Context<Real>& context, TeamMemory memory, int first_world, unsigned worlds) {
  using Team = kernels::WarpTeam<narrowest_team>;
  const kernels::ScratchLayout& layout = context.layout;
  const std::size_t team = (blockIdx.x * blockDim.x + threadIdx.x) / Team::lanes;
  const kernels::TeamScratch scratch(layout, memory.fast + team * layout.fast_bytes,
                                     memory.spill + team * layout.spill_bytes);
  DROVES_DO_NOT_UNROLL
  for (int turn = threadIdx.x % 32 / Team::lanes; Team::any_in_step(turn < __popc(worlds)); turn += 32 / Team::lanes) {
    const bool has_one = turn < __popc(worlds);
    const int own = static_cast<int>(__fns(worlds, 0, has_one ? turn + 1 : 1));
    kernels::handed_step<Real>()(Team{}, context.model,
                                 kernels::World<Real>({context.batch, first_world + own, has_one}, layout, scratch));
    __syncwarp();
  }
}

}  // namespace droves::backend::cuda
