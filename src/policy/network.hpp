#pragma once

#include <variant>
#include <vector>

#include "policy/operation.hpp"

namespace droves::policy {

/// Consecutive columns of a value, which is a matrix with a row for each world, or consecutive constants.
struct Operand {
  static constexpr int constants = -1;

  int value = constants;
  int first = 0;
  bool repeated = false;  ///< the first column stands for all
};

struct Instruction {
  Operation operation = Operation::load;
  Operand operand;
};

/// Instructions that take each element of some columns from a load to a store, in one trip through memory.
struct Pass {
  int columns = 0;
  std::vector<Instruction> instructions;
};

/// to = from * weights
struct Product {
  Operand from;
  Operand to;
  int inputs = 0;
  int outputs = 0;
  int weights = 0;        ///< where they start among the constants, as (inputs, padded(outputs))
  bool is_layer = false;  ///< only then may it have mixed precision
  int repeats = 1;        ///< so many runs of inputs, side by side, each give a run of outputs
};

/// to = the columns of `from` that a table picks, and 0 where that is negative
struct Gather {
  Operand from;
  Operand to;
  int inputs = 0;
  int outputs = 0;
  int picks = 0;  ///< where the table starts among the constants
};

using Step = std::variant<Pass, Product, Gather>;

/// A count of numbers, raised so that what follows them is aligned for vector loads.
constexpr int padded(int count) { return (count + 7) / 8 * 8; }

/// A policy as three kinds of step. Value 0 is the observations and then the memory.
struct Network {
  std::vector<int> widths;  ///< of the values
  std::vector<double> constants;
  std::vector<Step> steps;
  Operand outputs;  ///< the actions, and then the next memory
  int action_size = 0;
  int memory_size = 0;  ///< 0 unless it is recurrent

  [[nodiscard]] int input_size() const { return widths.front(); }
  [[nodiscard]] int output_size() const { return action_size + memory_size; }
};

/// Takes a network that writes each element once. Joins neighbouring passes, keeps what it can in registers, and has
/// values take the place of those that are no longer needed, so that a layer is a product and one pass in place.
Network streamline(Network network);

}  // namespace droves::policy
