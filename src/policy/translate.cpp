#include "policy/translate.hpp"

#include <set>

#include "policy/operators.hpp"

namespace droves::policy {
namespace {

std::string name_of(const onnx::Node& node) {
  return node.name.empty() ? "the node that gives " + quote(node.outputs.front()) : "node " + quote(node.name);
}

void check_operators(const std::vector<const onnx::Node*>& nodes) {
  std::set<std::string> seen;
  std::vector<std::string> unknown;
  for (const onnx::Node* node : nodes) {
    if (operators().contains(node->type) || !seen.insert(node->type).second) continue;
    unknown.push_back(quote(node->type) + " (" + name_of(*node) + ")");
  }
  if (unknown.empty()) return;
  const bool is_random = std::ranges::any_of(seen, [](const std::string& type) { return type.starts_with("Random"); });
  throw InputError(
      (unknown.size() == 1 ? "the operator " + unknown[0] + " is" : "the operators " + join(unknown) + " are") +
      " not supported; " + (is_random ? "export the deterministic policy" : "run the policy from a Python class"));
}

/// The first of several axes is the batch. In a memory of three axes, as PyTorch has it, that is the second.
Shape shape_for_one_world(const onnx::Input& input, bool is_memory) {
  Shape shape = input.shape;
  if (shape.size() > 1) shape[is_memory && shape.size() == 3 && shape[0] != 0 && shape[1] <= 1 ? 1 : 0] = 1;
  if (shape.size() == 3 && shape[1] == 0 && input.shape[0] == 1) shape[1] = 1;  // a sequence of one, before its batch
  if (shape.empty() || onnx::size_of(shape) == 0) {
    throw InputError("its input " + quote(input.name) + " does not say how many numbers a world has");
  }
  return shape;
}

const Tensor& output_named(const std::string& name, const Tensors& tensors) {
  if (!tensors.contains(name)) throw InputError("no node gives its output " + quote(name));
  return tensors.at(name);
}

}  // namespace

Network translate(const onnx::Model& model, const Roles& roles) {
  check_operators(roles.nodes);
  if (roles.observations.empty()) throw InputError("it has no input");

  std::vector<std::pair<std::string, Shape>> inputs;
  for (const onnx::Input* input : roles.observations)
    inputs.emplace_back(input->name, shape_for_one_world(*input, false));
  for (const Roles::Memory& memory : roles.memories)
    inputs.emplace_back(memory.input->name, shape_for_one_world(*memory.input, true));
  std::int64_t size = 0;
  for (const auto& input : inputs) size += onnx::size_of(input.second);
  Tracer tracer(size);
  Tensors tensors;
  std::int64_t first = 0;
  for (const auto& [name, shape] : inputs) {
    tensors[name] = tracer.observations(first, shape);
    first += onnx::size_of(shape);
  }
  for (const auto& [name, constant] : model.constants) tensors[name] = tracer.constant(constant);

  for (const onnx::Node* node : roles.nodes) {
    try {
      tensors[node->outputs.front()] = operators().at(node->type)({*node, tensors, tracer});
    } catch (const InputError& error) {
      refuse(name_of(*node) + " (" + node->type + ")", error.what());
    }
  }

  std::vector<Element> remembered;
  for (const auto& [input, output] : roles.memories) {
    const std::vector<Element>& next = output_named(output, tensors).elements;
    if (next.size() != tensors.at(input->name).elements.size())
      throw InputError("its output " + quote(output) + " is not of the size of its input " + quote(input->name));
    remembered.insert(remembered.end(), next.begin(), next.end());
  }
  return tracer.finish(output_named(roles.actions, tensors), remembered);
}

}  // namespace droves::policy
