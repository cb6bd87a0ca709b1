#include "task/terms.hpp"

#include <cmath>

namespace droves::scene {

Formula each(const std::vector<kernels::Signal>& signals, kernels::Shape shape) {
  Formula formula;
  for (const kernels::Signal& signal : signals) formula.items.push_back({signal, shape});
  return formula;
}

Formula gaussian(std::vector<kernels::Item> squares, const Value& entry, const TaskReader& reader,
                 const std::vector<int>& joints, double usual_width) {
  std::vector<double> widths(squares.size(), usual_width);
  reader.read_numbers(entry, "width", range::positive, joints, widths);
  const double narrowest = widths.empty() ? usual_width : std::ranges::min(widths);
  for (std::size_t i = 0; i < widths.size(); ++i) squares[i].weight = std::pow(narrowest / widths[i], 2);
  return {std::move(squares), kernels::Finish::gaussian, narrowest};
}

Formula mean_gaussian(std::vector<kernels::Item> squares, const Value& entry, const TaskReader& reader,
                      const std::vector<int>& joints, double usual_width) {
  Formula formula = gaussian(std::move(squares), entry, reader, joints, usual_width);
  formula.width *= std::sqrt(formula.items.size());
  return formula;
}

kernels::Item outside(kernels::Signal signal, double low, double high) {
  return {.value = signal,
          .shape = kernels::Shape::outside,
          .low = std::max(low, -range::largest),
          .high = std::min(high, range::largest)};
}

Formula touching(const Value& entry, const TaskReader& reader, const std::vector<int>& otherwise) {
  const Value* against = entry.find("against");
  const int other = against != nullptr ? reader.pick_link_or(*against, "ground") : kernels::anything;
  Formula formula;
  for (const int link : reader.links(entry, otherwise)) {
    if (reader.link(link).shapes.empty()) continue;
    formula.items.push_back({{kernels::SignalKind::touching, link, kernels::length_part, other}});
  }
  if (formula.items.empty()) entry.fail("could never hold, as none of its links has a collision shape");
  return formula;
}

Signals read_signals_of(const Value& entry, TaskReader& reader, const Names& other_keys) {
  const SignalType& type = type_named(signal_types(), required(entry, "of"));
  entry.allow_keys(other_keys + Names{"of"} + type.keys);
  return type.read(entry, reader);
}

std::optional<kernels::Span> read_bounds(const Value& entry) {
  if (entry.find("below") == nullptr && entry.find("above") == nullptr) return std::nullopt;
  const kernels::Span bounds{number_or(entry, "below", -range::largest, range::finite),
                             number_or(entry, "above", range::largest, range::finite)};
  if (bounds.low > bounds.high) entry.fail("would always hold, as its `below` is more than its `above`");
  return bounds;
}

Formula beyond_bounds(const Value& entry, const std::vector<kernels::Signal>& signals) {
  std::optional<kernels::Span> bounds = read_bounds(entry);
  Formula formula;
  if (const Value* within = entry.find("within")) {
    if (bounds) within->fail("does not go with `below` or `above`");
    bounds = read_span(*within, range::any);
    formula.finish = kernels::Finish::negation;
  }
  if (!bounds) entry.fail("needs `below` or `above`, or `within`");
  for (const kernels::Signal& signal : signals) formula.items.push_back(outside(signal, bounds->low, bounds->high));
  return formula;
}

kernels::Term& add_term(const Formula& formula, Task& task) {
  const kernels::Term term{.first_item = static_cast<int>(task.items.size()),
                           .items = static_cast<int>(formula.items.size()) + 1,
                           .finish = formula.finish,
                           .width = formula.width};
  task.items.push_back(formula.gate);
  task.items.insert(task.items.end(), formula.items.begin(), formula.items.end());
  return task.terms.emplace_back(term);
}

}  // namespace droves::scene
