#pragma once

#include "kernels/task/signals.hpp"

namespace droves::kernels {

template <class Real>
DROVES_INLINE Real shaped(const Item& item, Real x) {
  const Real excess = larger(Real(item.low) - x, Real(0)) + larger(x - Real(item.high), Real(0));
  switch (item.shape) {
    case Shape::plain:
      return x;
    case Shape::square:
      return x * x;
    case Shape::absolute:
      return abs(x);
    case Shape::excess:
      return excess;
    case Shape::outside:
      return excess > 0 ? 1 : 0;
    case Shape::depth:
      return smaller(x - Real(item.low), Real(item.high) - x);
    default:
      return (x - std::floor(x) < Real(item.high)) == (item.shape == Shape::stance) ? 1 : 0;
  }
}

template <class Real, class Source>
DROVES_INLINE Real evaluate(const Episode<Real, Source>& episode, const Item& item) {
  Real x = 0;
  Real factor = 1;
  const bool has_reference = item.reference.kind != SignalKind::zero;
  const bool has_factor = item.factor.kind != SignalKind::one;
  // A loop, so that the kernel holds the code for all signals once.
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < (has_factor ? 3 : 2); i += has_reference || i > 0 ? 1 : 2) {
    const Real number = read(episode, fetch(i == 0 ? item.value : i == 1 ? item.reference : item.factor));
    if (i == 2) factor = number;
    if (i < 2) x += i == 0 ? number : -Real(item.scale) * number;
  }
  return shaped(item, x - Real(item.offset)) * factor * Real(item.weight);
}

/// Evaluates the items from `first` to before `end`, whichever terms they belong to. Returns synced.
template <class Team, class Real, class Source>
DROVES_INLINE void evaluate_items(Team team, const Episode<Real, Source>& episode, int first, int end) {
  const Task<Real>& task = episode.task;
  Real* values = episode.world.slice(task.item_values, task.items.size);
  for_each(team, episode.world.present() ? end - first : 0, [&](int i) {
    const Item& item = task.items[first + i];
    values[item.place] = evaluate(episode, item);
  });
  team.sync();
}

/// Without its weight, from its evaluated items.
template <class Real, class Source>
DROVES_INLINE Real value_of(const Episode<Real, Source>& episode, const Term& term) {
  const Real* values = episode.world.slice(episode.task.item_values, episode.task.items.size) + term.first_item;
  Real x = 0;
  if (term.finish >= Finish::least) {
    x = values[1];
    for (int i = 2; i < term.items; ++i)
      x = term.finish == Finish::least ? smaller(x, values[i]) : larger(x, values[i]);
  } else {
    for (int i = 1; i < term.items; ++i) x += values[i];
  }
  if (term.finish == Finish::negation) x = x == 0 ? 1 : 0;
  const auto width = Real(term.width);
  if (term.finish == Finish::root) x = sqrt(x);
  if (term.finish == Finish::gaussian) x = std::exp(-x / (width * width));
  if (term.finish == Finish::closeness) x = 1 - std::tanh(sqrt(x) / width);
  return x * values[0];
}

}  // namespace droves::kernels
