#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "base/messages.hpp"
#include "droves/error.hpp"
#include "policy/tracer.hpp"

namespace droves::policy {

using Tensors = std::map<std::string, Tensor>;

/// Large enough for any index, and small enough that sums and products of two do not overflow.
inline std::int64_t to_index(double number) {
  constexpr double bound = 1 << 30;
  return std::isnan(number) ? 0 : static_cast<std::int64_t>(std::clamp(number, -bound, bound));
}

/// A negative axis counts from the end.
inline std::int64_t checked_axis(std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank) {
    throw InputError("there is no axis " + std::to_string(axis) + " among " + std::to_string(rank));
  }
  return axis < 0 ? axis + rank : axis;
}

/// One node, with its inputs at hand.
struct Call {
  const onnx::Node& node;
  Tensors& tensors;
  Tracer& tracer;

  [[nodiscard]] bool has(std::size_t i) const { return i < node.inputs.size() && !node.inputs[i].empty(); }

  [[nodiscard]] const Tensor& input(std::size_t i = 0) const {
    if (!has(i)) throw InputError("its input number " + std::to_string(i + 1) + " is missing");
    const auto found = tensors.find(node.inputs[i]);
    if (found == tensors.end()) throw InputError("no node before it gives its input " + quote(node.inputs[i]));
    return found->second;
  }

  [[nodiscard]] double number(const std::string& name, double otherwise) const {
    const auto found = node.attributes.find(name);
    if (found == node.attributes.end()) return otherwise;
    return found->second.value.numbers.empty() ? 0 : found->second.value.numbers.front();
  }

  [[nodiscard]] std::int64_t rank() const { return std::ssize(input().shape); }
  [[nodiscard]] std::int64_t axis(int otherwise) const {
    return checked_axis(to_index(number("axis", otherwise)), rank());
  }

  /// An attribute, which later versions of the operator take as input `i`. Empty if there is neither.
  [[nodiscard]] Shape list(const std::string& name, std::size_t i) const {
    Shape list;
    if (has(i)) {
      if (!input(i).is_constant()) throw InputError("its " + name + " must not depend on the observations");
      for (const Element& element : input(i).elements) list.push_back(to_index(element.number));
    } else if (node.attributes.contains(name)) {
      for (const double number : node.attributes.at(name).value.numbers) list.push_back(to_index(number));
    }
    return list;
  }

  Tensor operator()(Operation operation, const Tensor& x, const Tensor& y) const {
    return tracer.apply(operation, x, y);
  }
  Tensor operator()(Operation operation, const Tensor& x, double y = 0) const {
    return tracer.apply(operation, x, scalar(y));
  }
};

/// So many slices along an axis.
inline Tensor take(const Call& call, const Tensor& x, std::int64_t axis, std::int64_t first, std::int64_t count,
                   std::int64_t step = 1) {
  Shape shape = x.shape;
  shape[axis] = count;
  return call.tracer.rearrange(x, shape, [&](Shape& index) { index[axis] = first + index[axis] * step; });
}

}  // namespace droves::policy
