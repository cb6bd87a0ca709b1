#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel full_f32() { return kernel<8, true, float>(); }

}  // namespace droves::backend::cuda
