#include "policy/operators.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <set>

#include "policy/convolution.hpp"
#include "policy/recurrent.hpp"

namespace droves::policy {
namespace {

using enum Operation;
using onnx::describe;
using onnx::size_of;

// Operators that move elements

Tensor constant(const Call& call) {
  if (call.node.attributes.size() != 1) throw InputError("expected one value");
  return call.tracer.constant(call.node.attributes.begin()->second.value);
}

Tensor constant_of_shape(const Call& call) {
  return call.tracer.broadcast(call.node.attributes.empty() ? scalar(0) : constant(call), call.list("shape", 0));
}

Tensor shape(const Call& call) {
  const auto bound = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + call.rank() : axis, 0, call.rank());
  };
  const std::int64_t start = bound(to_index(call.number("start", 0)));
  const std::int64_t end = std::max(start, bound(to_index(call.number("end", static_cast<double>(call.rank())))));
  const auto lengths = call.input().shape.begin();
  return call.tracer.constant({{end - start}, {lengths + start, lengths + end}, true});
}

Tensor identity(const Call& call) { return call.tracer.reshape(call.input(), call.input().shape); }

/// A policy is worked out in the study's precision, whatever floating-point types it names.
Tensor cast(const Call& call) {
  const auto type = static_cast<onnx::Type>(to_index(call.number("to", 1)));
  if (type == onnx::Type::boolean) return call(mask, scalar(1), call.input());
  Tensor result = identity(call);
  result.is_whole = call.has(1) ? call.input(1).is_whole : !is_floating(type);
  if (!result.is_whole) return result;
  if (!result.is_constant()) throw InputError("a cast of observations to integers is not supported");
  for (Element& element : result.elements) element.number = std::trunc(element.number);
  return result;
}

Tensor reshape(const Call& call) {
  const Tensor& x = call.input();
  Shape shape = call.list("shape", 1);
  for (std::size_t axis = 0; axis < std::min(shape.size(), x.shape.size()); ++axis) {
    if (shape[axis] == 0 && call.number("allowzero", 0) == 0) shape[axis] = x.shape[axis];
  }
  if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
    *rest = 1;
    *rest = size_of(x.shape) / std::max<std::int64_t>(size_of(shape), 1);
  }
  return call.tracer.reshape(x, shape);
}

/// As a matrix, whose rows are the axes from `axis` on.
Tensor as_rows(const Call& call, const Tensor& x, std::int64_t axis) {
  const auto split = x.shape.begin() + axis;
  return call.tracer.reshape(x, {size_of({x.shape.begin(), split}), size_of({split, x.shape.end()})});
}

Tensor flatten(const Call& call) {
  return as_rows(call, call.input(), to_index(call.number("axis", 1)) == call.rank() ? call.rank() : call.axis(1));
}

Shape sorted_axes(const Call& call, std::int64_t rank) {
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : call.list("axes", 1)) axes.insert(checked_axis(axis, rank));
  return {axes.begin(), axes.end()};
}

Tensor squeeze(const Call& call) {
  const Shape axes = sorted_axes(call, call.rank());
  Shape shape = call.input().shape;
  if (axes.empty()) std::erase(shape, 1);
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) shape.erase(shape.begin() + *axis);
  return call.tracer.reshape(call.input(), shape);
}

Tensor unsqueeze(const Call& call) {
  Shape shape = call.input().shape;
  const Shape axes = sorted_axes(call, call.rank() + std::ssize(call.list("axes", 1)));
  if (axes.size() != call.list("axes", 1).size()) throw InputError("it names an axis twice");
  for (const std::int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return call.tracer.reshape(call.input(), shape);
}

Tensor transpose(const Call& call) {
  Shape axes = call.list("perm", 1);
  if (axes.empty()) {
    axes.resize(call.rank());
    std::iota(axes.rbegin(), axes.rend(), 0);
  }
  return call.tracer.transpose(call.input(), axes);
}

Tensor slice(const Call& call) {
  const Shape starts = call.list("starts", 1);
  const Shape ends = call.list("ends", 2);
  const Shape axes = call.list("axes", 3);
  const Shape steps = call.list("steps", 4);
  if (ends.size() != starts.size()) throw InputError("it has not as many ends as starts");
  Tensor result = identity(call);
  for (std::int64_t i = 0; i < std::ssize(starts); ++i) {
    const std::int64_t axis = checked_axis(i < std::ssize(axes) ? axes[i] : i, call.rank());
    const std::int64_t step = i < std::ssize(steps) ? steps[i] : 1;
    if (step == 0) throw InputError("its step is 0");
    const std::int64_t length = result.shape[axis];
    const std::int64_t back = step < 0 ? 1 : 0;
    const auto bound = [&](std::int64_t at) { return std::clamp(at < 0 ? at + length : at, -back, length - back); };
    const std::int64_t count = (bound(ends[i]) - bound(starts[i]) + step + (step < 0 ? 1 : -1)) / step;
    result = take(call, result, axis, bound(starts[i]), std::max<std::int64_t>(count, 0), step);
  }
  return result;
}

/// Gives the first part, and enters the others itself.
Tensor split(const Call& call) {
  const Tensor x = identity(call);
  const std::int64_t axis = call.axis(0);
  const std::int64_t parts = std::ssize(call.node.outputs);
  Shape sizes = call.list("split", 1);
  if (sizes.empty()) {
    sizes.assign(parts, (x.shape[axis] + parts - 1) / parts);
    sizes.back() = x.shape[axis] - sizes.front() * (parts - 1);
  }
  if (std::ssize(sizes) != parts) throw InputError("it has not as many sizes as outputs");
  std::int64_t first = sizes.front();
  for (std::int64_t part = 1; part < parts; first += sizes[part++]) {
    call.tensors[call.node.outputs[part]] = take(call, x, axis, first, sizes[part]);
  }
  return take(call, x, axis, 0, sizes.front());
}

Tensor gather(const Call& call) {
  const Tensor& x = call.input();
  const std::int64_t axis = call.axis(0);
  const Shape picks = call.list("indices", 1);
  Shape shape = x.shape;
  shape[axis] = std::ssize(picks);
  const Tensor picked = call.tracer.rearrange(x, shape, [&](Shape& index) {
    const std::int64_t pick = picks[index[axis]];
    index[axis] = pick < 0 ? pick + x.shape[axis] : pick;
  });
  shape.insert(shape.erase(shape.begin() + axis), call.input(1).shape.begin(), call.input(1).shape.end());
  return call.tracer.reshape(picked, shape);
}

Tensor concat(const Call& call) {
  const std::int64_t axis = call.axis(0);
  Shape shape = call.input().shape;
  shape[axis] = 0;
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i) {
    const Shape& part = call.input(i).shape;
    Shape fitting = shape;
    if (part.size() == shape.size()) fitting[axis] = part[axis];
    if (part != fitting) throw InputError("the shape " + describe(part) + " does not fit its other inputs");
    shape[axis] += part[axis];
  }
  Tensor result = call.tracer.make(shape, call.input().is_whole);
  const std::int64_t rows = size_of({shape.begin(), shape.begin() + axis});
  for (auto [row, next] = std::pair(0, result.elements.begin()); next != result.elements.end(); ++row) {
    for (std::size_t i = 0; i < call.node.inputs.size(); ++i) {
      const std::vector<Element>& part = call.input(i).elements;
      next = std::copy_n(part.begin() + row * (std::ssize(part) / rows), std::ssize(part) / rows, next);
    }
  }
  return result;
}

// Layers

Tensor mat_mul(const Call& call) {
  Tracer& tracer = call.tracer;
  const Tensor& right = call.input(1);
  if (right.shape.size() != 1) return tracer.multiply(call.input(), right);
  Tensor result = tracer.multiply(call.input(), tracer.reshape(right, {right.shape[0], 1}));
  result.shape.pop_back();
  return result;
}

Tensor gemm(const Call& call) {
  const auto factor = [&](std::size_t i, const char* flag) {
    return call.tracer.transpose(call.input(i), call.number(flag, 0) != 0 ? Shape{1, 0} : Shape{0, 1});
  };
  const auto scaled = [&](const Tensor& x, const char* name) {
    return call.number(name, 1) == 1 ? x : call(multiply, x, call.number(name, 1));
  };
  const Tensor product = scaled(call.tracer.multiply(factor(0, "transA"), factor(1, "transB")), "alpha");
  return call.has(2) ? call(add, product, scaled(call.input(2), "beta")) : product;
}

/// Over the axes from `axis` on, which are kept with a length of 1.
Tensor sum_from(const Call& call, const Tensor& x, std::int64_t axis, bool mean) {
  const Tensor rows = as_rows(call, x, axis);
  const std::int64_t count = rows.shape[1];
  const Tensor sum = call.tracer.multiply(rows, call.tracer.broadcast(scalar(1), {count, 1}), /*is_layer=*/false);
  Shape shape = x.shape;
  std::fill(shape.begin() + axis, shape.end(), 1);
  return call.tracer.reshape(mean ? call(divide, sum, static_cast<double>(count)) : sum, shape);
}

Tensor reduce(const Call& call, const Tensor& x, bool mean) {
  const Shape axes = sorted_axes(call, call.rank());
  if (axes.empty() && call.number("noop_with_empty_axes", 0) != 0) return x;
  const std::int64_t first = axes.empty() ? 0 : axes.front();
  if (!axes.empty() && first + std::ssize(axes) != call.rank()) throw InputError("only the last axes can be reduced");
  Tensor result = sum_from(call, x, first, mean);
  if (call.number("keepdims", 1) == 0) result.shape.resize(first);
  return result;
}

/// x / sqrt(mean(x^2) + epsilon) * scale
Tensor rms_normalize(const Call& call, const Tensor& x) {
  const Tensor square = sum_from(call, call(multiply, x, x), call.axis(-1), /*mean=*/true);
  return call(multiply, call(divide, x, call(sqrt, call(add, square, call.number("epsilon", 1e-5)))), call.input(1));
}

Tensor layer_normalization(const Call& call) {
  const Tensor& x = call.input();
  const Tensor result = rms_normalize(call, call(subtract, x, sum_from(call, x, call.axis(-1), /*mean=*/true)));
  return call.has(2) ? call(add, result, call.input(2)) : result;
}

Tensor batch_normalization(const Call& call) {
  if (call.number("training_mode", 0) != 0) throw InputError("it is in training mode; export after `eval()`");
  const auto by_channel = [&](std::size_t i) {
    Shape shape(std::max<std::int64_t>(call.rank() - 1, 1), 1);
    shape[0] = size_of(call.input(i).shape);
    return call.tracer.reshape(call.input(i), shape);
  };
  const Tensor scale = call(divide, by_channel(1), call(sqrt, call(add, by_channel(4), call.number("epsilon", 1e-5))));
  return call(add, call(multiply, call(subtract, call.input(), by_channel(3)), scale), by_channel(2));
}

// Element by element

template <Operation operation>
Tensor unary(const Call& call) {
  return call(operation, call.input());
}

template <Operation operation>
Tensor binary(const Call& call) {
  return call(operation, call.input(), call.input(1));
}

template <Operation operation>
Tensor variadic(const Call& call) {
  Tensor result = identity(call);
  for (std::size_t i = 1; i < call.node.inputs.size(); ++i) result = call(operation, result, call.input(i));
  return result;
}

Tensor clip(const Call& call) {
  const auto limit = [&](Operation operation, const Tensor& x, std::size_t i, const char* name) {
    if (call.has(i)) return call(operation, x, call.input(i));
    return call.node.attributes.contains(name) ? call(operation, x, call.number(name, 0)) : x;
  };
  return limit(minimum, limit(maximum, call.input(), 1, "min"), 2, "max");
}

Tensor where(const Call& call) {
  const Tensor chosen = call(mask, call.input(1), call.input());
  return call(add, chosen, call(mask, call.input(2), call(equal, call.input(), 0)));
}

Tensor at_least(const Call& call, const Tensor& x, const Tensor& y) {
  return call(add, call(greater, x, y), call(equal, x, y));
}

Tensor selu(const Call& call) {
  const Tensor unscaled = call(elu, call.input(), call.number("alpha", 1.6732632423543772));
  return call(multiply, unscaled, call.number("gamma", 1.0507009873554805));
}

Tensor celu(const Call& call) {
  const double alpha = call.number("alpha", 1);
  return call(multiply, call(elu, call(divide, call.input(), alpha), 1), alpha);
}

Tensor gelu(const Call& call) {
  const Tensor& x = call.input();
  const auto mode = call.node.attributes.find("approximate");
  Tensor step;
  if (mode != call.node.attributes.end() && mode->second.text == "tanh") {
    const Tensor cubic = call(multiply, call(add, call(multiply, call(multiply, x, x), 0.044715), 1), x);
    step = call(tanh, call(multiply, cubic, std::sqrt(2 / std::numbers::pi)));
  } else {
    step = call(erf, call(multiply, x, 1 / std::numbers::sqrt2));
  }
  return call(multiply, call(multiply, call(add, step, 1), 0.5), x);
}

Tensor hard_sigmoid(const Call& call, double slope) {
  const Tensor line = call(add, call(multiply, call.input(), slope), call.number("beta", 0.5));
  return call(minimum, call(maximum, line, 0), 1);
}

Tensor swish(const Call& call) {
  return call(multiply, call(sigmoid, call(multiply, call.input(), call.number("alpha", 1))), call.input());
}

Tensor dropout(const Call& call) {
  if (call.list("training_mode", 2) == Shape{1}) throw InputError("it is in training mode; export after `eval()`");
  return identity(call);
}

}  // namespace

const std::map<std::string, Tensor (*)(const Call&)>& operators() {
  static const std::map<std::string, Tensor (*)(const Call&)> table{
      {"Abs", unary<absolute>},
      {"Add", binary<add>},
      {"BatchNormalization", batch_normalization},
      {"Cast", cast},
      {"CastLike", cast},
      {"Celu", celu},
      {"Clip", clip},
      {"Concat", concat},
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"Conv", convolution},
      {"Div", binary<divide>},
      {"Dropout", dropout},
      {"Elu", [](const Call& c) { return c(elu, c.input(), c.number("alpha", 1)); }},
      {"Equal", binary<equal>},
      {"Erf", unary<erf>},
      {"Exp", unary<exp>},
      {"Expand", [](const Call& c) { return c.tracer.broadcast(c.input(), c.list("shape", 1)); }},
      {"Flatten", flatten},
      {"GRU", gru},
      {"Gather", gather},
      {"Gelu", gelu},
      {"Gemm", gemm},
      {"Greater", binary<greater>},
      {"GreaterOrEqual", [](const Call& c) { return at_least(c, c.input(), c.input(1)); }},
      {"HardSigmoid", [](const Call& c) { return hard_sigmoid(c, c.number("alpha", 0.2)); }},
      {"HardSwish", [](const Call& c) { return c(multiply, hard_sigmoid(c, 1.0 / 6), c.input()); }},
      {"Identity", identity},
      {"LSTM", lstm},
      {"LayerNormalization", layer_normalization},
      {"LeakyRelu", [](const Call& c) { return c(leaky_relu, c.input(), c.number("alpha", 0.01)); }},
      {"Less", [](const Call& c) { return c(greater, c.input(1), c.input()); }},
      {"LessOrEqual", [](const Call& c) { return at_least(c, c.input(1), c.input()); }},
      {"Log", unary<log>},
      {"MatMul", mat_mul},
      {"Max", variadic<maximum>},
      {"Min", variadic<minimum>},
      {"Mish", [](const Call& c) { return c(multiply, c(tanh, c(softplus, c.input())), c.input()); }},
      {"Mul", binary<multiply>},
      {"Neg", [](const Call& c) { return c(multiply, c.input(), -1); }},
      {"Not", unary<equal>},
      {"PRelu", binary<leaky_relu>},
      {"Pow", binary<power>},
      {"RMSNormalization", [](const Call& c) { return rms_normalize(c, c.input()); }},
      {"Reciprocal", [](const Call& c) { return c(divide, scalar(1), c.input()); }},
      {"ReduceMean", [](const Call& c) { return reduce(c, c.input(), /*mean=*/true); }},
      {"ReduceSum", [](const Call& c) { return reduce(c, c.input(), /*mean=*/false); }},
      {"Relu", unary<maximum>},
      {"Reshape", reshape},
      {"Selu", selu},
      {"Shape", shape},
      {"Sigmoid", unary<sigmoid>},
      {"Slice", slice},
      {"Softplus", unary<softplus>},
      {"Softsign", [](const Call& c) { return c(divide, c.input(), c(add, c(absolute, c.input()), 1)); }},
      {"Split", split},
      {"Sqrt", unary<sqrt>},
      {"Squeeze", squeeze},
      {"Sub", binary<subtract>},
      {"Sum", variadic<add>},
      {"Swish", swish},
      {"Tanh", unary<tanh>},
      {"Transpose", transpose},
      {"Unsqueeze", unsqueeze},
      {"Where", where},
  };
  return table;
}

}  // namespace droves::policy
