#include "backend/cpu_products.hpp"

#include <Eigen/Core>

namespace droves::backend {

template <class Real>
void multiply_on_cpu(const GramProducts<Real>& work, int threads) {
  using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Index rows = work.rows;
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (int i = 0; i < work.count; ++i) {
    const Eigen::Map<const Matrix> factor(work.factors + i * rows * work.columns, rows, work.columns);
    Eigen::Map<Matrix>(work.products + i * rows * rows, rows, rows) = factor.lazyProduct(factor.transpose());
  }
}

template void multiply_on_cpu(const GramProducts<float>&, int);
template void multiply_on_cpu(const GramProducts<double>&, int);

}  // namespace droves::backend
