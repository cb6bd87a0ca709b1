#include "backend/cuda/handed_step.cuh"

namespace droves::backend::cuda {

template __device__ void hand_over(const Context<double>&, TeamMemory, int, unsigned);

}  // namespace droves::backend::cuda
