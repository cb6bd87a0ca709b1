#include "backend/cuda/services.cuh"

namespace droves::backend::cuda {

template Kernel service_kernel(const Job<double>&);

}  // namespace droves::backend::cuda
