#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel general_f32() { return kernel<32, false, float>(); }

}  // namespace droves::backend::cuda
