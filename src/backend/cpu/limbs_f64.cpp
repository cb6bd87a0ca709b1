#include "backend/cpu/limbs.hpp"

namespace droves::backend {

LimbKernel<double> f64_limbs(int size) { return limb_kernel<double, 2>(size); }

}  // namespace droves::backend
