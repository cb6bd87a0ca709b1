#include "policy/convolution.hpp"

#include "base/names.hpp"

namespace droves::policy {
namespace {

/// How the kernel slides along one axis of the input.
struct Slide {
  std::int64_t length = 1, kernel = 1, stride = 1, dilation = 1;
  std::int64_t before = 0, after = 0;  ///< the padding

  [[nodiscard]] std::int64_t places() const {
    const std::int64_t room = length + before + after - dilation * (kernel - 1) - 1;
    return room < 0 ? 0 : room / stride + 1;
  }
  /// Negative in the padding.
  [[nodiscard]] std::int64_t index(std::int64_t place, std::int64_t tap) const {
    const std::int64_t at = place * stride + tap * dilation - before;
    return at < length ? at : -1;
  }
};

Slide slide_along(const Call& call, std::int64_t axis) {
  const std::int64_t axes = call.rank() - 2;
  if (axis < 0) return {};
  const auto entry = [&](const char* name, std::int64_t index, std::int64_t count, std::int64_t least) {
    const Shape list = call.list(name, call.node.inputs.size());
    if (list.empty()) return least;
    if (std::ssize(list) != count || list[index] < least)
      throw InputError(std::string("its ") + name + " do not fit its input");
    return list[index];
  };
  return {call.input().shape[2 + axis],      call.input(1).shape[2 + axis],    entry("strides", axis, axes, 1),
          entry("dilations", axis, axes, 1), entry("pads", axis, 2 * axes, 0), entry("pads", axes + axis, 2 * axes, 0)};
}

void expect_supported(const Call& call) {
  const Tensor& x = call.input();
  const Tensor& weights = call.input(1);
  if (call.number("group", 1) != 1) throw InputError("groups are not supported");
  const auto padding = call.node.attributes.find("auto_pad");
  if (padding != call.node.attributes.end() && !contains({"NOTSET", "VALID"}, padding->second.text))
    throw InputError("auto_pad is not supported; give the pads as numbers");
  if (call.rank() < 3 || call.rank() > 4 || x.shape[0] != 1 || weights.shape.size() != x.shape.size() ||
      weights.shape[1] != x.shape[1] || weights.elements.empty() || x.elements.empty()) {
    throw InputError("the shapes " + onnx::describe(x.shape) + " and " + onnx::describe(weights.shape) +
                     " are not those of one world's channels over one or two axes, and of kernels for them");
  }
  if (!weights.is_constant()) throw InputError("its weights must not depend on the observations");
}

}  // namespace

Tensor convolution(const Call& call) {
  expect_supported(call);
  Tracer& tracer = call.tracer;
  const Slide down = slide_along(call, call.rank() - 4);
  const Slide across = slide_along(call, call.rank() - 3);
  const std::int64_t outputs = call.input(1).shape[0];
  const std::int64_t taps = std::ssize(call.input(1).elements) / outputs;
  if (down.places() == 0 || across.places() == 0) throw InputError("its kernel is larger than its input");

  // A row for each place of the kernel, with what lies under it.
  std::vector<std::int64_t> picks(tracer.make({down.places(), across.places(), taps}).elements.size());
  for (std::int64_t i = 0; i < std::ssize(picks); ++i) {
    const std::int64_t place = i / taps;
    const std::int64_t tap = i % taps;
    const std::int64_t row = down.index(place / across.places(), tap / across.kernel % down.kernel);
    const std::int64_t column = across.index(place % across.places(), tap % across.kernel);
    const std::int64_t channel = tap / (across.kernel * down.kernel);
    picks[i] = row < 0 || column < 0 ? -1 : (channel * down.length + row) * across.length + column;
  }
  const Tensor weights = tracer.transpose(tracer.reshape(call.input(1), {outputs, taps}), {1, 0});
  Tensor result = tracer.packed(tracer.transpose(tracer.multiply_picked(call.input(), picks, weights), {1, 0}));
  if (call.has(2)) result = call(Operation::add, result, tracer.reshape(call.input(2), {outputs, 1}));
  return tracer.reshape(result, call.rank() == 3 ? Shape{1, outputs, across.places()}
                                                 : Shape{1, outputs, down.places(), across.places()});
}

}  // namespace droves::policy
