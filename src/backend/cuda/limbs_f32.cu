#include "backend/cuda/limbs.cuh"

namespace droves::backend::cuda {

Kernel limbs(const kernels::LimbTables<float>& tables) { return limb_kernel(tables); }

}  // namespace droves::backend::cuda
