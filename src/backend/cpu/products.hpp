#pragma once

#include "backend/backend.hpp"

namespace droves::backend {

template <class Real>
void multiply_on_cpu(const GramProducts<Real>& work, int threads);

}  // namespace droves::backend
