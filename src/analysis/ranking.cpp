#include "analysis/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/crowding.hpp"
#include "analysis/jobs.hpp"
#include "analysis/pairs.hpp"
#include "analysis/statistics.hpp"

namespace droves::analysis {

Parameters::Parameters(const Study& study, Values values)
    : study_(study),
      values_(std::move(values)),
      columns_(columns_with(study, ResultColumn::Role::parameter)),
      groupings_(columns_.size()) {
  for_each_job(columns_.size(), study.threads, [&](std::size_t index) {
    groupings_[index] = group_worlds(values_(columns_[index]), study.columns[columns_[index]].is_category);
  });
}

std::vector<Effect> Parameters::effects(const Response& response) const {
  const std::vector<std::int64_t> events = few_events_of(response);
  std::vector<Effect> effects(columns_.size());
  for_each_job(columns_.size(), study_.threads, [&](std::size_t index) {
    Effect& effect = effects[index] = measure_effect(groupings_[index], response, std::ssize(columns_));
    effect.parameter = columns_[index];
    if (!events.empty()) judge_by_crowding(values_(effect.parameter), events, response, std::ssize(columns_), effect);
    if (effect.is_clear && study_.columns[effect.parameter].is_category) effect.direction = "mixed";
  });
  sort_effects(effects);
  return effects;
}

std::vector<Interaction> Parameters::interactions(const Response& response, const std::vector<Effect>& effects,
                                                  std::size_t responses) const {
  constexpr std::size_t most_work = 200'000'000;
  constexpr std::size_t most_parameters = 256;
  constexpr std::size_t most_listed = 20;
  const std::size_t count = std::min(columns_.size(), most_parameters);
  if (count < 2) return {};
  const std::size_t pairs = count * (count - 1) / 2;
  const std::size_t worlds =
      std::min(response.values.size(), std::max<std::size_t>(most_work / pairs / responses, 4096));
  std::vector<Quarters> quarters(count);
  for_each_job(count, study_.threads,
               [&](std::size_t index) { quarters[index] = quarters_of(groupings_[index], worlds); });

  const double threshold = size_by_chance((1 - confidence) / static_cast<double>(pairs * contrasts_of_a_pair));
  const auto is_clear = [&](int column) { return std::ranges::find(effects, column, &Effect::parameter)->is_clear; };
  std::vector<std::vector<Interaction>> by_first(count);
  for_each_job(count, study_.threads, [&](std::size_t a) {
    for (std::size_t b = a + 1; b < count; ++b) {
      std::optional<Interaction> found = measure_interaction(quarters[a], quarters[b], response, threshold);
      if (!found) continue;
      found->parameters = {columns_[a], columns_[b]};
      found->is_only_together = std::ranges::none_of(found->parameters, is_clear);
      by_first[a].push_back(*found);
    }
  });
  std::vector<Interaction> all;
  for (const std::vector<Interaction>& some : by_first) all.insert(all.end(), some.begin(), some.end());
  std::ranges::stable_sort(all, std::greater(), &Interaction::share);
  all.resize(std::min(all.size(), most_listed));
  return all;
}

void sort_effects(std::vector<Effect>& effects) {
  const auto strength = [](const Effect& effect) {
    return std::tuple(effect.is_clear, std::isnan(effect.chance) ? 0 : -effect.chance, effect.share);
  };
  std::ranges::stable_sort(effects, std::greater(), strength);
}

}  // namespace droves::analysis
