#pragma once

#include "backend/context.hpp"

namespace droves::backend::cuda {

/// A whole warp calls it, to watch so many worlds after `done` steps of a launch. It is compiled once, and linked to
/// every limb kernel.
template <class Real>
__device__ void watch_worlds(const Context<Real>& context, const kernels::WatchedSteps<Real>& watched, int done,
                             int first_world, int worlds);

}  // namespace droves::backend::cuda
