#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "policy/network.hpp"
#include "policy/onnx_file.hpp"

namespace droves::policy {

using onnx::Shape;

/// A constant, or a column of one of the network's values.
struct Element {
  double number = 0;
  int value = Operand::constants;
  int column = 0;

  [[nodiscard]] bool is_constant() const { return value == Operand::constants; }
};

/// A tensor of the graph as it is for a batch of one world. Reshaping, slicing and joining only move its elements.
struct Tensor {
  Shape shape;
  std::vector<Element> elements;
  bool is_whole = false;  ///< of an integer type

  [[nodiscard]] bool is_constant() const;
};

Tensor scalar(double number);
/// The shape to which both broadcast, by NumPy's rules.
Shape common_shape(const Shape& a, const Shape& b);

/// Does arithmetic on tensors: at once on constants, and otherwise by adding steps to a network. Throws InputError.
class Tracer {
 public:
  /// Turns an index into a new tensor into that of the element to take.
  using IndexMap = std::function<void(Shape& index)>;

  explicit Tracer(std::int64_t observation_size);

  /// Zeros. Every tensor starts here, which bounds the memory that a file can ask for.
  Tensor make(const Shape& shape, bool is_whole = false);
  Tensor constant(const onnx::Constant& constant);
  Tensor observations(std::int64_t first, const Shape& shape);

  Tensor rearrange(const Tensor& source, const Shape& shape, const IndexMap& map);
  Tensor reshape(const Tensor& source, const Shape& shape);
  Tensor broadcast(const Tensor& source, const Shape& shape);
  Tensor transpose(const Tensor& source, const Shape& axes);

  Tensor apply(Operation operation, const Tensor& x, const Tensor& y = scalar(0));
  /// (..., k) times (k, n), of which one is constant.
  Tensor multiply(const Tensor& left, const Tensor& right, bool is_layer = true);
  /// The product of `weights`, (k, n), and a matrix of k columns whose elements are those of `source` that `picks`
  /// numbers, or 0 for a negative one. It takes two steps, however many rows there are.
  Tensor multiply_picked(const Tensor& source, const std::vector<std::int64_t>& picks, const Tensor& weights);
  /// The same tensor, with its elements side by side in their order.
  Tensor packed(const Tensor& source);

  /// The last of the inputs get the `remembered` elements at the next action.
  Network finish(const Tensor& actions, const std::vector<Element>& remembered);

 private:
  using Elements = std::vector<Element>;

  void spend(std::int64_t work);
  Operand new_value(std::int64_t width);
  Operand add_constants(const Elements& elements);
  /// Where the elements lie side by side. They are copied together if they do not.
  Operand operand_of(const Elements& elements);
  Operand value_of(const Elements& elements);
  Operand gather(Operand from, int inputs, const Elements& picks);
  Tensor multiply_by_constant(const Tensor& left, const Tensor& right, bool is_layer);

  Network network_;
  std::int64_t work_ = 0;
  std::int64_t columns_ = 0;
};

}  // namespace droves::policy
