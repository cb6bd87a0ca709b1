#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/memory.hpp"
#include "policy/network.hpp"

// A network is run on tiles with a fixed number of rows, and world k is always in row k mod that number. A matrix
// product then treats a world in the same way in any batch. All here serves both the CPU and the GPU.
namespace droves::policy {

/// An operand in memory. A stride of 0 repeats a row or a column.
template <class Real>
struct View {
  Real* data = nullptr;
  int row_stride = 0;
  int column_stride = 0;

  DROVES_INLINE Real& operator()(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return data[row * row_stride + column * column_stride];
  }
};

template <class Real>
struct BoundInstruction {
  Operation operation = Operation::load;
  View<Real> operand;
};

/// Takes `rows` elements of one column through a pass.
template <int rows, class Real>
DROVES_INLINE void run_pass(const BoundInstruction<Real>* instructions, int count, int first_row, int column) {
  Real x[rows] = {};
  for (int i = 0; i < count; ++i) {
    const BoundInstruction<Real> instruction = instructions[i];
    Real* const operand = &instruction.operand(first_row, column);
    const int stride = instruction.operand.row_stride;
    if (instruction.operation == Operation::store) {
      DROVES_UNROLL
      for (int row = 0; row < rows; ++row) operand[row * stride] = x[row];
      continue;
    }
    Real y[rows];
    y[0] = *operand;
    DROVES_UNROLL
    for (int row = 1; row < rows; ++row) y[row] = stride == 0 ? y[0] : operand[row * stride];
    with_function<Real>(instruction.operation, [&](auto function) {
      DROVES_UNROLL
      for (int row = 0; row < rows; ++row) x[row] = function(x[row], y[row]);
    });
  }
}

/// Takes `rows` elements of one column through a Gather.
template <int rows, class Real>
DROVES_INLINE void run_gather(const View<Real>& from, const View<Real>& to, const Real* picks, int first_row,
                              int column) {
  const auto pick = static_cast<int>(picks[column]);
  DROVES_UNROLL
  for (int row = first_row; row < first_row + rows; ++row) to(row, column) = pick < 0 ? 0 : from(row, pick);
}

/// Up to `rows` consecutive worlds of a batch. They wrap around the tile's end, so none is wasted wherever they start.
template <class Real, int rows>
struct Tile {
  View<Real> observations;
  View<Real> memory;
  View<Real> actions;
  int worlds = 0;
  int first_row = 0;  ///< that of its first world

  static std::int64_t count(const Array& batch) { return (batch.shape()[0] + rows - 1) / rows; }

  static Tile of(const Array& observations, const Array& memory, const Array& actions, std::int64_t first_world,
                 std::int64_t index) {
    const auto part = [&](const Array& array) {
      const int columns = static_cast<int>(array.shape()[1]);
      return View<Real>{static_cast<Real*>(array.data()) + index * rows * columns, columns, 1};
    };
    const std::int64_t worlds = std::min<std::int64_t>(rows, actions.shape()[0] - index * rows);
    return {part(observations), part(memory), part(actions), static_cast<int>(worlds),
            static_cast<int>(first_world % rows)};
  }

  /// `world` runs over all rows; those without a world get zeros.
  DROVES_INLINE void take_in(const View<Real>& value, int world, int column) const {
    value((first_row + world) % rows, column) = world < worlds ? beside_memory(observations, world, column) : Real(0);
  }

  DROVES_INLINE void give_out(const View<Real>& value, int world, int column) const {
    if (world < worlds) beside_memory(actions, world, column) = value((first_row + world) % rows, column);
  }

  /// Columns beyond an array's own are the memory's.
  DROVES_INLINE Real& beside_memory(const View<Real>& array, int world, int column) const {
    return column < array.row_stride ? array(world, column) : memory(world, column - array.row_stride);
  }
};

template <class T>
std::shared_ptr<void> upload(const std::vector<T>& items, Device device) {
  std::shared_ptr<void> memory = backend::allocate(device, items.size() * sizeof(T));
  backend::copy(memory.get(), device, items.data(), Device{}, items.size() * sizeof(T));
  return memory;
}

template <class Real>
std::shared_ptr<void> upload_constants(const Network& network, Device device) {
  return upload(std::vector<Real>(network.constants.begin(), network.constants.end()), device);
}

/// The values of one tile, and the network's passes bound to them. A column is contiguous on the CPU, where a loop runs
/// down it, and a row on the GPU, where neighbouring threads take neighbouring columns.
template <class Real>
class Workspace {
 public:
  Workspace(const Network& network, std::shared_ptr<void> constants, int rows, Device device)
      : constants_(std::move(constants)) {
    std::size_t columns = 0;
    for (const int width : network.widths) columns += padded(width);
    memory_ = backend::allocate(device, columns * rows * sizeof(Real));
    Real* next = static_cast<Real*>(memory_.get());
    for (const int width : network.widths) {
      values_.push_back(device == Device{} ? View<Real>{next, 1, rows} : View<Real>{next, padded(width), 1});
      next += std::ptrdiff_t{rows} * padded(width);
    }
    std::vector<BoundInstruction<Real>> instructions;
    for (const auto& step : network.steps) {
      starts_.push_back(instructions.size());
      if (const Pass* pass = std::get_if<Pass>(&step)) {
        for (const auto& [operation, operand] : pass->instructions) instructions.push_back({operation, view(operand)});
      }
    }
    instructions_ = upload(instructions, device);
  }

  [[nodiscard]] View<Real> view(const Operand& operand) const {
    const View<Real> whole =
        operand.value == Operand::constants ? View<Real>{constants(), 0, 1} : values_[operand.value];
    return {whole.data + std::ptrdiff_t{operand.first} * whole.column_stride, whole.row_stride,
            operand.repeated ? 0 : whole.column_stride};
  }
  [[nodiscard]] const View<Real>& observations() const { return values_.front(); }
  [[nodiscard]] Real* constants() const { return static_cast<Real*>(constants_.get()); }
  [[nodiscard]] const BoundInstruction<Real>* instructions(std::size_t step) const {
    return static_cast<const BoundInstruction<Real>*>(instructions_.get()) + starts_[step];
  }

 private:
  std::shared_ptr<void> constants_;
  std::shared_ptr<void> memory_;
  std::shared_ptr<void> instructions_;
  std::vector<View<Real>> values_;
  std::vector<std::size_t> starts_;  ///< of each step, among the instructions
};

}  // namespace droves::policy
