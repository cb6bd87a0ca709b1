#pragma once

#include "kernels/step.hpp"

// All that a step's kernel needs of a back end. The other jobs stay out of it, as those kernels take minutes to
// compile.
namespace droves::backend {

/// What all jobs on a batch share. Its pointers are to the back end's device.
template <class Real>
struct Context {
  kernels::Model<Real> model;
  kernels::Batch<Real> batch;
  kernels::ScratchLayout layout;
};

}  // namespace droves::backend
