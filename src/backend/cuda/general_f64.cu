#include "backend/cuda/kernel.cuh"

namespace droves::backend::cuda {

Kernel general_f64() { return kernel<8, false, double>(); }

}  // namespace droves::backend::cuda
