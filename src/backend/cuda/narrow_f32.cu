#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel narrow_f32() { return kernel<4, true, float>(); }

}  // namespace droves::backend::cuda
