#include "policy/recurrent.hpp"

#include "base/names.hpp"

namespace droves::policy {
namespace {

/// What an LSTM and a GRU share. Their gates' weights stand one after the other, and a state is (1, hidden).
class Recurrence {
 public:
  Recurrence(const Call& call, std::int64_t gates, const Names& activations)
      : call_(call), hidden_(to_index(call.number("hidden_size", 0))), width_(gates * hidden_) {
    const auto& attributes = call.node.attributes;
    if (attributes.contains("direction") && attributes.at("direction").text != "forward")
      throw InputError("only the direction `forward` is supported");
    if (attributes.contains("activations") && attributes.at("activations").texts != activations)
      throw InputError("only the activations " + join(activations) + " are supported");
    if (attributes.contains("clip") || call.number("input_forget", 0) != 0 || call.has(7))
      throw InputError("clipping, coupled gates and peepholes are not supported");
    if (call.rank() != 3 || hidden_ < 1 || call.input().elements.empty())
      throw InputError("it needs a hidden_size, and an input with three axes");
    if (call.input().shape[is_batch_first() ? 0 : 1] != 1)
      throw InputError("export it with a batch of 1, or of any size");
    const std::int64_t length = call.input().shape[is_batch_first() ? 1 : 0];
    if (call.has(4) && call.list("sequence_lens", 4) != Shape{length})
      throw InputError("it must take its whole sequence");
    if (length == 1 && (!call.has(5) || call.input(5).is_constant())) {
      throw InputError("it would forget everything after each action; export it with its state as inputs and outputs");
    }
    sequence_ = call.tracer.reshape(call.input(), {length, call.input().shape[2]});
  }

  [[nodiscard]] std::int64_t length() const { return sequence_.shape[0]; }
  /// The state that input `i` gives, or zeros.
  [[nodiscard]] Tensor initial(std::size_t i) const {
    return call_.has(i) ? call_.tracer.reshape(call_.input(i), {1, hidden_}) : call_.tracer.make({1, hidden_});
  }
  /// x W^T + b for all gates, at one place in the sequence.
  [[nodiscard]] Tensor from_input(std::int64_t place) const {
    return layer(take(call_, sequence_, 0, place, 1), 1, 0, width_ / hidden_);
  }
  /// h R^T + b for some gates.
  [[nodiscard]] Tensor from_state(const Tensor& h, std::int64_t first_gate, std::int64_t gates) const {
    return layer(h, 2, first_gate, gates);
  }
  [[nodiscard]] Tensor gates(const Tensor& all, std::int64_t first, std::int64_t count = 1) const {
    return take(call_, all, 1, first * hidden_, count * hidden_);
  }

  void keep(const Tensor& h) { outputs_.insert(outputs_.end(), h.elements.begin(), h.elements.end()); }
  /// Enters the last states as the node's later outputs, and returns all that were kept.
  [[nodiscard]] Tensor finish(const std::vector<Tensor>& states) const {
    for (std::size_t i = 0; i < states.size() && i + 1 < call_.node.outputs.size(); ++i)
      call_.tensors[call_.node.outputs[i + 1]] = call_.tracer.reshape(states[i], {1, 1, hidden_});
    return {is_batch_first() ? Shape{1, length(), 1, hidden_} : Shape{length(), 1, 1, hidden_}, outputs_};
  }

 private:
  [[nodiscard]] bool is_batch_first() const { return call_.number("layout", 0) != 0; }

  /// With the weights in input 1 or 2, whose biases stand side by side in input 3.
  [[nodiscard]] Tensor layer(const Tensor& x, int input, std::int64_t first_gate, std::int64_t count) const {
    Tracer& tracer = call_.tracer;
    const Tensor weights = tracer.transpose(tracer.reshape(call_.input(input), {width_, x.shape[1]}), {1, 0});
    Tensor product = tracer.multiply(x, gates(weights, first_gate, count));
    if (!call_.has(3)) return product;
    const Tensor biases = take(call_, tracer.reshape(call_.input(3), {2, width_}), 0, input - 1, 1);
    return call_(Operation::add, product, gates(biases, first_gate, count));
  }

  const Call& call_;
  std::int64_t hidden_, width_;
  Tensor sequence_;
  std::vector<Element> outputs_;
};

}  // namespace

// The gates come in the order input, output, forget and cell.
Tensor lstm(const Call& call) {
  using enum Operation;
  Recurrence layer(call, 4, {"Sigmoid", "Tanh", "Tanh"});
  Tensor h = layer.initial(5);
  Tensor c = layer.initial(6);
  for (std::int64_t place = 0; place < layer.length(); ++place) {
    const Tensor from_input = layer.from_input(place);
    const Tensor sums = call(add, from_input, layer.from_state(h, 0, 4));
    const Tensor open = call(sigmoid, layer.gates(sums, 0, 3));
    const Tensor added = call(multiply, call(tanh, layer.gates(sums, 3)), layer.gates(open, 0));
    c = call(add, call(multiply, c, layer.gates(open, 2)), added);
    h = call(multiply, call(tanh, c), layer.gates(open, 1));
    layer.keep(h);
  }
  return layer.finish({h, c});
}

// The gates come in the order update, reset and candidate.
Tensor gru(const Call& call) {
  using enum Operation;
  Recurrence layer(call, 3, {"Sigmoid", "Tanh"});
  Tensor h = layer.initial(5);
  for (std::int64_t place = 0; place < layer.length(); ++place) {
    const Tensor from_input = layer.from_input(place);
    const Tensor open = call(sigmoid, call(add, layer.from_state(h, 0, 2), layer.gates(from_input, 0, 2)));
    const Tensor reset = layer.gates(open, 1);
    const Tensor recalled = call.number("linear_before_reset", 0) != 0
                                ? call(multiply, layer.from_state(h, 2, 1), reset)
                                : layer.from_state(call(multiply, h, reset), 2, 1);
    const Tensor candidate = call(tanh, call(add, recalled, layer.gates(from_input, 2)));
    h = call(add, call(multiply, call(subtract, h, candidate), layer.gates(open, 0)), candidate);
    layer.keep(h);
  }
  return layer.finish({h});
}

}  // namespace droves::policy
