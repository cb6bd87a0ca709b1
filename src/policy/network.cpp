#include "policy/network.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace droves::policy {
namespace {

/// Calls `visit(operand, columns, writes)` for each use of a value, in the order in which they happen. A product's
/// result comes before its factor, since it is written while that is still read.
template <class Visit>
void for_each_use(Network& network, Visit visit) {
  for (auto& step : network.steps) {
    if (auto* product = std::get_if<Product>(&step)) {
      visit(product->to, product->repeats * product->outputs, true);
      visit(product->from, product->repeats * product->inputs, false);
    } else if (auto* gather = std::get_if<Gather>(&step)) {
      visit(gather->to, gather->outputs, true);
      visit(gather->from, gather->inputs, false);
    } else if (auto* pass = std::get_if<Pass>(&step)) {
      for (auto& [operation, operand] : pass->instructions) {
        if (operand.value != Operand::constants) visit(operand, pass->columns, operation == Operation::store);
      }
    }
  }
  visit(network.outputs, network.output_size(), false);
}

/// Which values are only ever used whole. In a pass, an element of such a value is touched by one thread alone.
std::vector<bool> find_whole(Network& network) {
  std::vector<bool> whole(network.widths.size(), true);
  for_each_use(network, [&](const Operand& operand, int columns, bool /*writes*/) {
    if (columns != network.widths[operand.value] || (operand.repeated && columns > 1)) whole[operand.value] = false;
  });
  return whole;
}

std::vector<int> count_reads(Network& network) {
  std::vector<int> reads(network.widths.size());
  for_each_use(network, [&](const Operand& operand, int /*columns*/, bool writes) { reads[operand.value] += !writes; });
  return reads;
}

void join_passes(Network& network, const std::vector<bool>& whole) {
  std::vector<Step> steps;
  std::set<int> unfinished;  // values of which the last pass writes elements that another thread may want
  const auto must_wait = [&](const Instruction& instruction) {
    return instruction.operation != Operation::store && unfinished.contains(instruction.operand.value);
  };
  for (const auto& step : network.steps) {
    const Pass* pass = std::get_if<Pass>(&step);
    if (pass == nullptr) {
      steps.push_back(step);
      continue;
    }
    const Pass* last = steps.empty() ? nullptr : std::get_if<Pass>(&steps.back());
    if (last == nullptr || last->columns != pass->columns || std::ranges::any_of(pass->instructions, must_wait)) {
      steps.emplace_back(Pass{pass->columns, {}});
      unfinished.clear();
    }
    std::vector<Instruction>& joined = std::get<Pass>(steps.back()).instructions;
    for (const auto& [operation, operand] : pass->instructions) {
      if (operation == Operation::store && !whole[operand.value]) unfinished.insert(operand.value);
      const bool is_at_hand = operation == Operation::load && !joined.empty() &&
                              joined.back().operation == Operation::store &&
                              joined.back().operand.value == operand.value;
      if (!is_at_hand) joined.push_back({operation, operand});
    }
  }
  network.steps = std::move(steps);
}

void drop_unread_stores(Network& network) {
  const std::vector<int> reads = count_reads(network);
  for (auto& step : network.steps) {
    if (auto* pass = std::get_if<Pass>(&step)) {
      std::erase_if(pass->instructions, [&](const Instruction& instruction) {
        return instruction.operation == Operation::store && reads[instruction.operand.value] == 0;
      });
    }
  }
}

void share_memory(Network& network, const std::vector<bool>& whole) {
  std::vector<int> reads_left = count_reads(network);
  std::vector<int> widths{network.input_size()};
  std::map<int, int> places{{0, 0}};
  std::map<int, std::vector<int>> vacant;  // by width
  for_each_use(network, [&](Operand& operand, int /*columns*/, bool writes) {
    const int value = operand.value;
    std::vector<int>& fitting = vacant[network.widths[value]];
    if (!places.contains(value) && whole[value] && !fitting.empty()) {
      places[value] = fitting.back();
      fitting.pop_back();
    } else if (!places.contains(value)) {
      places[value] = static_cast<int>(widths.size());
      widths.push_back(network.widths[value]);
    }
    operand.value = places[value];
    if (!writes && --reads_left[value] == 0 && whole[value]) fitting.push_back(operand.value);
  });
  network.widths = std::move(widths);
}

}  // namespace

Network streamline(Network network) {
  const std::vector<bool> whole = find_whole(network);
  join_passes(network, whole);
  drop_unread_stores(network);
  share_memory(network, whole);
  return network;
}

}  // namespace droves::policy
