#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel wide_f32() { return kernel<16, true, float>(); }

}  // namespace droves::backend::cuda
