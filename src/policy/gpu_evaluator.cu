#include "backend/cuda/blas.hpp"
#include "backend/cuda/calls.hpp"
#include "policy/evaluator.hpp"
#include "policy/tile.hpp"

namespace droves::policy {
namespace {

namespace cuda = backend::cuda;

/// A layer of 128 outputs then has a block of 128 x 128 for each multiprocessor of an H100, and one of 512 fits its L2.
constexpr int tile_rows = 16384;
constexpr int rows_of_a_thread = 8;
constexpr int block_size = 256;

/// A kernel has a thread for each column of each group of rows, and no more.
static_assert(tile_rows / rows_of_a_thread % block_size == 0);
unsigned blocks_for(int columns) { return tile_rows / rows_of_a_thread / block_size * columns; }

struct Place {
  int first_row;
  int column;
};

__device__ Place place_of_thread(unsigned columns) {
  const unsigned thread = blockIdx.x * block_size + threadIdx.x;
  return {static_cast<int>(thread / columns * rows_of_a_thread), static_cast<int>(thread % columns)};
}

template <class Real>
__global__ void __launch_bounds__(block_size) take_in(Tile<Real, tile_rows> tile, View<Real> value, int columns) {
  const Place place = place_of_thread(columns);
  for (int row = 0; row < rows_of_a_thread; ++row) tile.take_in(value, place.first_row + row, place.column);
}

template <class Real>
__global__ void __launch_bounds__(block_size) give_out(Tile<Real, tile_rows> tile, View<Real> value, int columns) {
  const Place place = place_of_thread(columns);
  for (int row = 0; row < rows_of_a_thread; ++row) tile.give_out(value, place.first_row + row, place.column);
}

template <class Real>
__global__ void __launch_bounds__(block_size)
    pass_over(const BoundInstruction<Real>* instructions, int count, int columns) {
  const Place place = place_of_thread(columns);
  run_pass<rows_of_a_thread>(instructions, count, place.first_row, place.column);
}

template <class Real>
__global__ void __launch_bounds__(block_size)
    gather_over(View<Real> from, View<Real> to, const Real* picks, int columns) {
  const Place place = place_of_thread(columns);
  run_gather<rows_of_a_thread>(from, to, picks, place.first_row, place.column);
}

template <class Real>
__global__ void clear_row(Real* rows, unsigned columns, const std::uint8_t* mask) {
  if (mask[blockIdx.x] == 0) return;
  for (unsigned column = threadIdx.x; column < columns; column += blockDim.x)
    rows[std::size_t{blockIdx.x} * columns + column] = 0;
}

template <class Real>
class GpuEvaluator final : public Evaluator {
 public:
  GpuEvaluator(const Network& network, Device device, bool mixed_precision)
      : network_(network),
        gpu_(device.index),
        mixed_precision_(mixed_precision),
        workspace_(network, upload_constants<Real>(network, device), tile_rows, device),
        blas_(device.index) {
    blas_.reserve_workspace();
  }

  void run(const Array& observations, const Array& memory, std::int64_t first_world, const Array& actions) override {
    const cuda::OnDevice on(gpu_);
    for (std::int64_t index = 0; index < Part::count(actions); ++index) {
      run_tile(Part::of(observations, memory, actions, first_world, index), cuda::stream_of(gpu_));
    }
  }

  void forget(const Array& memory, const std::uint8_t* mask) override {
    const cuda::OnDevice on(gpu_);
    clear_row<<<static_cast<unsigned>(memory.shape()[0]), 64, 0, cuda::stream_of(gpu_)>>>(
        static_cast<Real*>(memory.data()), network_.memory_size, mask);
    cuda::check(cudaGetLastError(), "reset the policy");
  }

 private:
  using Part = Tile<Real, tile_rows>;

  void run_tile(const Part& tile, cudaStream_t stream) const {
    const int inputs = network_.input_size();
    take_in<Real><<<blocks_for(inputs), block_size, 0, stream>>>(tile, workspace_.observations(), inputs);
    for (std::size_t step = 0; step < network_.steps.size(); ++step) {
      if (const auto* product = std::get_if<Product>(&network_.steps[step])) {
        multiply(*product);
      } else if (const auto* gather = std::get_if<Gather>(&network_.steps[step])) {
        gather_over<Real><<<blocks_for(gather->outputs), block_size, 0, stream>>>(
            workspace_.view(gather->from), workspace_.view(gather->to), workspace_.constants() + gather->picks,
            gather->outputs);
      } else if (const auto* pass = std::get_if<Pass>(&network_.steps[step])) {
        pass_over<Real><<<blocks_for(pass->columns), block_size, 0, stream>>>(
            workspace_.instructions(step), static_cast<int>(pass->instructions.size()), pass->columns);
      }
    }
    const int outputs = network_.output_size();
    give_out<Real><<<blocks_for(outputs), block_size, 0, stream>>>(tile, workspace_.view(network_.outputs), outputs);
    cuda::check(cudaGetLastError(), "run the policy");
  }

  void multiply(const Product& product) const {
    const View<Real> from = workspace_.view(product.from);
    const View<Real> to = workspace_.view(product.to);
    cuda::MatrixProduct<Real> work;
    // Repeats fill their values' rows without a gap, so they are more rows.
    work.left = {from.data, from.row_stride / product.repeats};
    work.right = {workspace_.constants() + product.weights, padded(product.outputs)};
    work.result = {to.data, to.row_stride / product.repeats};
    work.rows = tile_rows * product.repeats;
    work.depth = product.inputs;
    work.columns = product.outputs;
    work.on_tensor_cores = mixed_precision_ && product.is_layer;
    blas_.multiply(work);
  }

  Network network_;
  int gpu_;
  bool mixed_precision_;
  Workspace<Real> workspace_;
  cuda::Blas blas_;
};

}  // namespace

std::unique_ptr<Evaluator> make_gpu_evaluator(const Network& network, DataType type, int gpu, bool mixed_precision) {
  const Device device{Device::Kind::cuda, gpu};
  if (type == DataType::f64) return std::make_unique<GpuEvaluator<double>>(network, device, false);
  return std::make_unique<GpuEvaluator<float>>(network, device, mixed_precision);
}

}  // namespace droves::policy
