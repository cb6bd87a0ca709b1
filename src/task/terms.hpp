#pragma once

#include <functional>

#include "task/signals.hpp"

namespace droves::scene {

/// A reward or a termination on its way into the task's tables.
struct Formula {
  std::vector<kernels::Item> items{};
  kernels::Finish finish = kernels::Finish::sum;
  double width = 1;
  kernels::Item gate{{kernels::SignalKind::one}};
};

struct TermType {
  std::string name;
  Names keys;
  std::function<Formula(const Value& entry, TaskReader& reader)> read;
};

/// The same shape of each signal.
Formula each(const std::vector<kernels::Signal>& signals, kernels::Shape shape);
/// exp(-the sum of the squares that the items are, each over the square of its own of the entry's `width`).
Formula gaussian(std::vector<kernels::Item> squares, const Value& entry, const TaskReader& reader,
                 const std::vector<int>& joints, double usual_width);
/// The same of their mean, so that the width does not depend on their number.
Formula mean_gaussian(std::vector<kernels::Item> squares, const Value& entry, const TaskReader& reader,
                      const std::vector<int>& joints, double usual_width);
/// 1 while the signal is outside [low, high].
kernels::Item outside(kernels::Signal signal, double low, double high);
/// Whether each of the entry's `links`, or else of `otherwise`, touches anything.
Formula touching(const Value& entry, const TaskReader& reader, const std::vector<int>& otherwise);

/// The signals that an entry's `of` chooses. Refuses keys other than theirs and `other_keys`.
Signals read_signals_of(const Value& entry, TaskReader& reader, const Names& other_keys);
/// What lies between the entry's `below` and `above`; nothing if it has neither key.
std::optional<kernels::Span> read_bounds(const Value& entry);

/// Whether any of the signals is beyond the entry's `below` or `above`, or all are `within` its span.
Formula beyond_bounds(const Value& entry, const std::vector<kernels::Signal>& signals);
/// An entry like those of `terminations`, which may also have `other_keys`.
Formula read_condition(const Value& entry, TaskReader& reader, const Names& other_keys);
/// An entry of `rewards`, without its weight.
Formula read_reward(const Value& entry, TaskReader& reader);

kernels::Term& add_term(const Formula& formula, Task& task);

}  // namespace droves::scene
