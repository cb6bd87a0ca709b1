#pragma once

#include "droves/array.hpp"
#include "kernels/camera/tables.hpp"

namespace droves::backend {

/// Makes the images that are due, or queues that. `threads` is for the CPU, and 0 leaves the choice to OpenMP.
template <class Real>
void render(const kernels::Shot<Real>& shot, Device device, int threads);

namespace cuda {
template <class Real>
void render(const kernels::Shot<Real>& shot, int device);
}

}  // namespace droves::backend
