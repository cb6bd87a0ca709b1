#include "backend/cpu/limbs.hpp"

namespace droves::backend {

LimbKernel<float> avx2_limbs(int size) { return limb_kernel<float, 8>(size); }

}  // namespace droves::backend
