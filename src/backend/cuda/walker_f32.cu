#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel walker_f32() { return kernel<8, true, float, kernels::StepJob<float, kernels::Tier::walker>>(); }

}  // namespace droves::backend::cuda
