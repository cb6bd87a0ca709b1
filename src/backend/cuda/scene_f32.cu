#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel scene_f32() { return kernel<8, true, float, kernels::StepJob<float, kernels::Tier::scene>>(); }

}  // namespace droves::backend::cuda
