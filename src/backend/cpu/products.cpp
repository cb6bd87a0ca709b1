#include "backend/cpu/products.hpp"

#include <Eigen/Core>

#include "backend/threads.hpp"

namespace droves::backend {

template <class Real>
void multiply_on_cpu(const GramProducts<Real>& work, int threads) {
  using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  constexpr int piece = 32;
  share_among_threads(threads, work.count, piece, [&](std::int64_t i, int /*thread*/) {
    const Eigen::Index rows = work.rows;
    const Eigen::Map<const Matrix> factor(work.factors + i * rows * work.columns, rows, work.columns);
    Eigen::Map<Matrix>(work.products + i * rows * rows, rows, rows) = factor.lazyProduct(factor.transpose());
  });
}

template void multiply_on_cpu(const GramProducts<float>&, int);
template void multiply_on_cpu(const GramProducts<double>&, int);

}  // namespace droves::backend
