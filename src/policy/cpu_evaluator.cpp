#include <Eigen/Core>

#include "backend/threads.hpp"
#include "policy/evaluator.hpp"
#include "policy/tile.hpp"

namespace droves::policy {
namespace {

constexpr int tile_rows = 48;  // a multiple of the block of every Eigen kernel
constexpr int rows_at_once = 16;
/// Eigen would cut longer sums by the size of the processor's cache, and so round them differently on another one.
constexpr int longest_sum = 256;

template <class Real>
void multiply(const Product& product, int repeat, const Workspace<Real>& workspace) {
  using Columns = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
  using Rows = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const Columns> from(&workspace.view(product.from)(0, repeat * product.inputs), tile_rows,
                                       product.inputs);
  const Eigen::Map<const Rows> weights(workspace.constants() + product.weights, product.inputs,
                                       padded(product.outputs));
  Eigen::Map<Columns> to(&workspace.view(product.to)(0, repeat * product.outputs), tile_rows, product.outputs);
  to.setZero();
  for (int first = 0; first < product.inputs; first += longest_sum) {
    const int count = std::min(longest_sum, product.inputs - first);
    to.noalias() += from.middleCols(first, count) * weights.block(first, 0, count, product.outputs);
  }
}

template <class Real>
class CpuEvaluator final : public Evaluator {
 public:
  CpuEvaluator(const Network& network, int threads) : network_(network) {
    const std::shared_ptr<void> constants = upload_constants<Real>(network, Device{});
    for (int thread = 0; thread < threads; ++thread) workspaces_.emplace_back(network, constants, tile_rows, Device{});
  }

  void run(const Array& observations, const Array& memory, std::int64_t first_world, const Array& actions) override {
    const int threads = static_cast<int>(workspaces_.size());
    backend::share_among_threads(threads, Part::count(actions), 1, [&](std::int64_t index, int thread) {
      run_tile(Part::of(observations, memory, actions, first_world, index), workspaces_[thread]);
    });
  }

  void forget(const Array& memory, const std::uint8_t* mask) override {
    for (std::int64_t world = 0; world < memory.shape()[0]; ++world) {
      if (mask[world] != 0)
        std::fill_n(static_cast<Real*>(memory.data()) + world * network_.memory_size, network_.memory_size, 0);
    }
  }

 private:
  using Part = Tile<Real, tile_rows>;

  void run_tile(const Part& tile, const Workspace<Real>& workspace) const {
    for (int column = 0; column < network_.input_size(); ++column) {
      for (int world = 0; world < tile_rows; ++world) tile.take_in(workspace.observations(), world, column);
    }
    for (std::size_t step = 0; step < network_.steps.size(); ++step) {
      if (const auto* product = std::get_if<Product>(&network_.steps[step])) {
        for (int repeat = 0; repeat < product->repeats; ++repeat) multiply(*product, repeat, workspace);
      } else if (const auto* gather = std::get_if<Gather>(&network_.steps[step])) {
        for (int column = 0; column < gather->outputs; ++column) {
          run_gather<tile_rows>(workspace.view(gather->from), workspace.view(gather->to),
                                workspace.constants() + gather->picks, 0, column);
        }
      } else if (const auto* pass = std::get_if<Pass>(&network_.steps[step])) {
        const int count = static_cast<int>(pass->instructions.size());
        for (int column = 0; column < pass->columns; ++column) {
          for (int row = 0; row < tile_rows; row += rows_at_once) {
            run_pass<rows_at_once>(workspace.instructions(step), count, row, column);
          }
        }
      }
    }
    const View<Real> result = workspace.view(network_.outputs);
    for (int column = 0; column < network_.output_size(); ++column) {
      for (int world = 0; world < tile_rows; ++world) tile.give_out(result, world, column);
    }
  }

  Network network_;
  std::vector<Workspace<Real>> workspaces_;  ///< one for each thread
};

}  // namespace

std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, DataType type, int threads) {
  threads = backend::thread_count(threads);
  if (type == DataType::f64) return std::make_unique<CpuEvaluator<double>>(network, threads);
  return std::make_unique<CpuEvaluator<float>>(network, threads);
}

}  // namespace droves::policy
