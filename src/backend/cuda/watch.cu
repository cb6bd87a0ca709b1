#include "backend/cuda/watch.cuh"
#include "kernels/core/warp_team.cuh"
#include "kernels/study/watch.hpp"

namespace droves::backend::cuda {

template <class Real>
__device__ void watch_worlds(const Context<Real>& context, const kernels::WatchedSteps<Real>& watched, int done,
                             int first_world, int worlds) {
  using Team = kernels::WarpTeam<4>;
  DROVES_DO_NOT_UNROLL
  for (int turn = threadIdx.x % 32 / Team::lanes; Team::any_in_step(turn < worlds); turn += 32 / Team::lanes) {
    kernels::watch(Team{}, context.model, {context.batch, first_world + turn, turn < worlds}, *watched.tables,
                   watched.steps_before + done);
  }
}

template __device__ void watch_worlds(const Context<float>&, const kernels::WatchedSteps<float>&, int, int, int);
template __device__ void watch_worlds(const Context<double>&, const kernels::WatchedSteps<double>&, int, int, int);

}  // namespace droves::backend::cuda
