#include "backend/cpu/limbs.hpp"

namespace droves::backend {

LimbKernel<float> baseline_limbs(int size) { return limb_kernel<float, 4>(size); }

}  // namespace droves::backend
