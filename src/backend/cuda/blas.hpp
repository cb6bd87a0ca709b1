#pragma once

#include <memory>

#include "backend/backend.hpp"

struct cublasContext;

namespace droves::backend::cuda {

/// cuBLAS on one device. The library is opened at the first use: it is large, slow to load, and most runs never need
/// it.
class Blas {
 public:
  explicit Blas(int device);

  /// Queued on the default stream.
  template <class Real>
  void multiply(const GramProducts<Real>& work) const;

 private:
  int device_;
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace droves::backend::cuda
