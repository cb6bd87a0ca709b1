#include "analysis/rare.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace droves::analysis {
namespace {

using Role = ResultColumn::Role;
using RowList = std::vector<std::int64_t>;

template <class Test>
RowList rows_where(const Study& study, Test test) {
  RowList rows;
  for (std::int64_t row = 0; row < study.rows.worlds(); ++row) {
    if (test(row)) rows.push_back(row);
  }
  return rows;
}

/// What the descendants of each world without a parent add up to. Those worlds are independent, and so are these sums.
std::vector<double> sums_by_lineage(const Search& search, const RowList& rows) {
  std::map<std::uint32_t, double> sums;
  for (const std::int64_t row : rows) {
    if (search.weights[row] > 0) sums[search.roots[row]] += search.weights[row];
  }
  std::vector<double> parts;
  parts.reserve(sums.size());
  for (const auto& entry : sums) parts.push_back(entry.second);
  return parts;
}

/// Holds the failures' spread over the groups against that of the plain worlds, as if each lineage were one world.
Effect weighted_effect(const Study& study, const Parameters& parameters, std::size_t index, const RowList& failed,
                       const Failure& failure) {
  const Grouping& grouping = parameters.grouping(index);
  Effect effect{.parameter = parameters.columns()[index]};
  std::vector<RowList> groups(grouping.ranges.size());
  for (const std::int64_t row : failed) {
    std::size_t group = groups.size() - 1;
    while (group > 0 && !(grouping.ranges[group].low <= study.rows.columns[effect.parameter][row])) --group;
    groups[group].push_back(row);
  }
  const double rate = failure.rate.estimate.value;
  double below = 0;
  double misfit = 0;
  std::array<double, 3> thirds{};
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::int64_t worlds = std::ranges::count(grouping.group, group);
    if (worlds == 0) continue;
    const double share = static_cast<double>(worlds) / static_cast<double>(grouping.group.size());
    const Estimate part = estimate_sum(sums_by_lineage(*study.search, groups[group]));
    // The interval of a group that few lineages reach would dwarf the curve.
    const Interval interval = part.value == 0 || part.interval.high > 3 * part.value
                                  ? Interval{}
                                  : Interval{part.interval.low / share, part.interval.high / share};
    effect.curve.push_back(
        {grouping.ranges[group], grouping.centres[group], worlds, {part.value / share, interval, part.method}});
    misfit += std::pow(part.value / rate - share, 2) / share;
    thirds.at(static_cast<std::size_t>(3 * (below + share / 2))) += part.value;
    below += share;
  }
  if (effect.curve.size() < 2) return effect;
  constexpr std::int64_t many = 1'000'000;  // for the chi-squared limit
  const double chance = (1 - confidence) / static_cast<double>(parameters.columns().size());
  effect.share = misfit * rate / (1 - rate);
  effect.noise = many * share_by_chance(std::ssize(effect.curve), many, chance) / failure.lineages * rate / (1 - rate);
  effect.is_clear = effect.share > effect.noise && failure.lineages >= 5;
  if (effect.is_clear)
    effect.direction = study.columns[effect.parameter].is_category ? "mixed" : direction_of_events(thirds);
  return effect;
}

}  // namespace

Rate weighted_rate(const Study& study, const RowList& rows) {
  const Search& search = study.search.value();
  Tally plain;
  for (std::int64_t row = 0; row < study.rows.worlds(); ++row) plain.worlds += search.is_plain(row) ? 1 : 0;
  for (const std::int64_t row : rows) plain.sum += search.is_plain(row) ? 1 : 0;
  const double plain_bound = estimate_rate({&plain, 1}).interval.high;

  Estimate estimate = estimate_sum(sums_by_lineage(search, rows));
  double& high = estimate.interval.high;
  const bool trusts_margins = !search.is_sudden && !search.is_blind;
  if (trusts_margins || estimate.value >= plain_bound) high = std::min(high * search.allowance, 1.0);
  if (estimate.value < plain_bound) high = trusts_margins ? std::min(high, plain_bound) : plain_bound;
  return {std::ranges::count_if(rows, [&](std::int64_t row) { return search.weights[row] > 0; }), study.rows.worlds(),
          estimate};
}

void weigh_failures(const Study& study, const Parameters& parameters, Statistics& statistics) {
  const auto rows_of = [&](int column) {
    return rows_where(study, [&](std::int64_t row) { return study.rows.columns[column][row] == 1; });
  };
  const auto set = [&](int column, const Rate& rate) {
    statistics.columns[column].event = rate;
    statistics.columns[column].mean = rate.estimate;
  };
  const int column = columns_with(study, Role::failed).front();
  const RowList failed = rows_of(column);
  Failure& failure = statistics.failure.value();

  failure.rate = weighted_rate(study, failed);
  failure.at_worst =
      weighted_rate(study, rows_where(study, [&](std::int64_t row) { return study.rows.columns[column][row] != 0; }));
  set(column, failure.rate);
  for (const int condition : columns_with(study, Role::condition))
    set(condition, weighted_rate(study, rows_of(condition)));
  for (const int succeeded : columns_with(study, Role::succeeded)) {
    const auto& [value, interval, method] = failure.rate.estimate;
    statistics.success = Rate{std::ranges::count(study.rows.columns[succeeded], 1),
                              study.rows.worlds(),
                              {1 - value, {1 - interval.high, 1 - interval.low}, method}};
    set(succeeded, *statistics.success);
  }

  Ranking& ranking = statistics.rankings.front() = {.column = column};
  if (failure.rate.count == 0) return;
  const std::vector<double> parts = sums_by_lineage(*study.search, failed);
  failure.lineages =
      std::pow(failure.rate.estimate.value, 2) / std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0);
  failure.ways = ways_to_fail(study, failed);
  for (std::size_t index = 0; index < parameters.columns().size(); ++index)
    ranking.effects.push_back(weighted_effect(study, parameters, index, failed, failure));
  sort_effects(ranking.effects);
}

}  // namespace droves::analysis
