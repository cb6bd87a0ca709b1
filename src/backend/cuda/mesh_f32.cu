#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel mesh_f32() { return kernel<8, true, float, kernels::StepJob<float, kernels::Tier::mesh>>(); }

}  // namespace droves::backend::cuda
