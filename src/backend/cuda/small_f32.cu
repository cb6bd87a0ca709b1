#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel small_f32() { return kernel<8, true, float>(); }

}  // namespace droves::backend::cuda
