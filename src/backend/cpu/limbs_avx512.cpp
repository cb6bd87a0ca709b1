#include "backend/cpu/limbs.hpp"

namespace droves::backend {

LimbKernel<float> avx512_limbs(int size) { return limb_kernel<float, 16>(size); }

}  // namespace droves::backend
