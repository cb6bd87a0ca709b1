#pragma once

#include "backend/cuda/kernel_table.hpp"

namespace droves::backend::cuda {

/// A whole warp calls it. Its teams do `handed_step` for world `first_world` + i, for each bit i of `worlds`. It takes
/// long to compile, so that is done once, and it is linked to every limb kernel.
template <class Real>
__device__ void hand_over(const Context<Real>& context, TeamMemory memory, int first_world, unsigned worlds);

}  // namespace droves::backend::cuda
