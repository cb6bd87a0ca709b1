#include "policy/roles.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "base/names.hpp"

namespace droves::policy {
namespace {

const std::string& actions_of(const onnx::Model& model) {
  const auto named = std::ranges::find_if(model.outputs, [](const std::string& name) {
    return contains({"action", "actions", "continuous_actions"}, lower_case(name));
  });
  return named == model.outputs.end() ? model.outputs.front() : *named;
}

/// Adds all that the `needed` values depend on to them. A file has each node after those whose outputs it takes.
std::vector<const onnx::Node*> nodes_for(const onnx::Model& model, std::set<std::string>& needed) {
  std::vector<const onnx::Node*> nodes;
  for (auto node = model.nodes.rbegin(); node != model.nodes.rend(); ++node) {
    const auto is_needed = [&](const std::string& name) { return !name.empty() && needed.contains(name); };
    if (std::ranges::none_of(node->outputs, is_needed)) continue;
    needed.insert(node->inputs.begin(), node->inputs.end());
    nodes.push_back(&*node);
  }
  std::ranges::reverse(nodes);
  return nodes;
}

/// Follows an output back through nodes that only move numbers, and through a recurrent layer from its last state to
/// its first. Empty unless it passes such a layer.
std::string state_behind(const onnx::Model& model, std::string name) {
  static const Names movers{"Cast",  "Concat", "Gather",  "Identity",  "Reshape",
                            "Slice", "Split",  "Squeeze", "Transpose", "Unsqueeze"};
  bool is_state = false;
  for (auto node = model.nodes.rbegin(); node != model.nodes.rend(); ++node) {
    const std::size_t place = std::ranges::find(node->outputs, name) - node->outputs.begin();
    if (place == node->outputs.size()) continue;
    const bool recurs = contains({"GRU", "LSTM"}, node->type) && !is_state;
    const std::size_t from = recurs ? 4 + std::max<std::size_t>(place, 1) : 0;
    if ((!recurs && !contains(movers, node->type)) || from >= node->inputs.size()) return "";
    name = node->inputs[from];
    is_state |= recurs;
  }
  return is_state ? name : "";
}

/// What is left of `h_in`, `h0`, `hn` and `next_h` is `h`.
std::string stem_of(const std::string& name) {
  static const std::regex affixes(
      "^(in|out|input|output|initial|prev|next|new)[_.]|[_.](in|out|input|output|prev|next|new)(?=$|[_.0-9])");
  static const std::regex step("^([hc])_?[01nt]$");
  return std::regex_replace(std::regex_replace(lower_case(name), affixes, ""), step, "$1");
}

/// Pairs inputs with outputs by the graph, or else by their names.
std::vector<Roles::Memory> find_memories(const onnx::Model& model, const Roles& roles) {
  std::vector<Roles::Memory> memories;
  for (const onnx::Input* input : roles.observations) {
    Names free = model.outputs;
    std::erase_if(free, [&](const std::string& name) {
      return name == roles.actions || std::ranges::count(memories, name, &Roles::Memory::output) > 0;
    });
    // A layer's whole output may be given beside its last state, and then comes first.
    std::ranges::reverse(free);
    auto found =
        std::ranges::find_if(free, [&](const std::string& name) { return state_behind(model, name) == input->name; });
    if (found == free.end() && roles.observations.size() > 1 && !lower_case(input->name).starts_with("obs"))
      found =
          std::ranges::find_if(free, [&](const std::string& name) { return stem_of(name) == stem_of(input->name); });
    if (found != free.end()) memories.push_back({input, *found});
  }
  return memories;
}

}  // namespace

Roles find_roles(const onnx::Model& model) {
  Roles roles{.actions = actions_of(model), .observations = {}, .memories = {}, .nodes = {}};
  std::set<std::string> needed{roles.actions};
  // A memory's output may need inputs that the actions do not.
  for (std::size_t known = 0; known < needed.size();) {
    roles.nodes = nodes_for(model, needed);
    known = needed.size();
    roles.observations.clear();
    for (const onnx::Input& input : model.inputs) {
      if (needed.contains(input.name)) roles.observations.push_back(&input);
    }
    roles.memories = find_memories(model, roles);
    for (const Roles::Memory& memory : roles.memories) needed.insert(memory.output);
  }
  for (const Roles::Memory& memory : roles.memories) std::erase(roles.observations, memory.input);
  // A policy that ignores what it sees still takes it.
  if (roles.observations.empty() && roles.memories.empty() && !model.inputs.empty())
    roles.observations = {&model.inputs.front()};
  return roles;
}

}  // namespace droves::policy
