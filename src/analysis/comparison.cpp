#include "analysis/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace droves::analysis {
namespace {

using Role = ResultColumn::Role;
using Column = std::vector<double>;

/// NaN where it is not known. Folders of format 1 have 0 there.
Column outcomes_of(const Study& study, std::int64_t worlds) {
  const Column& failed = study.rows.columns[columns_with(study, Role::failed).front()];
  const std::vector<bool> known = known_outcomes(study);
  Column outcomes(worlds);
  for (std::int64_t row = 0; row < worlds; ++row) outcomes[row] = known[row] ? failed[row] : unknown;
  return outcomes;
}

/// Both sides' figures over the worlds that `includes` and whose difference is known.
template <class Includes>
OutcomeComparison tally_outcomes(const Column& a, const Column& b, Includes includes) {
  OutcomeComparison result;
  std::array<Tally, 2> tallies;
  for (std::int64_t row = 0; row < std::ssize(a); ++row) {
    if (std::isnan(b[row] - a[row]) || !includes(row)) continue;
    tallies = {Tally{tallies[0].worlds + 1, tallies[0].sum + a[row]},
               Tally{tallies[1].worlds + 1, tallies[1].sum + b[row]}};
    if (a[row] != b[row]) result.only_rows.at(a[row] == 1 ? 0 : 1).push_back(row);
  }
  for (const std::size_t side : {0, 1})
    result.rates.at(side) = {std::llround(tallies.at(side).sum), tallies.at(side).worlds,
                             estimate_rate({&tallies.at(side), 1})};
  const std::int64_t only_a = std::ssize(result.only_rows[0]);
  const std::int64_t only_b = std::ssize(result.only_rows[1]);
  result.difference = estimate_paired_difference(only_b, only_a, tallies[0].worlds);
  result.chance =
      std::min(2 * chance_of_at_least(std::max(only_a, only_b), only_a + only_b, 0.5), 1.0);  // McNemar's exact test
  return result;
}

/// Gives an effect's curve the intervals of paired rates, and finds its regions. A run of groups that lean the same way
/// counts if it passes McNemar's test, with the level shared among the groups.
void examine_groups(const Column& a, const Column& b, const Grouping& grouping, Effect& effect,
                    std::vector<Region>& regions) {
  const auto between = [&](Interval range) {
    return tally_outcomes(a, b, [&](std::int64_t row) {
      const Interval own = grouping.ranges[grouping.group[row]];
      return own.low >= range.low && own.high <= range.high;
    });
  };
  for (CurvePoint& point : effect.curve) point.response = between(point.range).difference;
  for (auto first = effect.curve.begin(); first != effect.curve.end();) {
    const auto last = std::find_if(first + 1, effect.curve.end(), [&](const CurvePoint& point) {
      return point.response.value * first->response.value <= 0;
    });
    const Interval range{first->range.low, last[-1].range.high};
    const OutcomeComparison part = between(range);
    if (part.chance * static_cast<double>(effect.curve.size()) < 1 - confidence)
      regions.push_back({effect.parameter,
                         range,
                         part.difference.value < 0,
                         {part.rates[0].estimate.value, part.rates[1].estimate.value}});
    first = last;
  }
}

OutcomeComparison compare_outcomes(const Column& a, const Column& b, const Parameters& parameters) {
  constexpr std::size_t most_examined = 6;
  OutcomeComparison result = tally_outcomes(a, b, [](std::int64_t /*row*/) { return true; });
  if (result.only_rows[0].empty() && result.only_rows[1].empty()) return result;
  Response response{.values = Column(a.size()), .mean = result.difference.value, .is_change_of_event = true};
  std::ranges::transform(b, a, response.values.begin(), std::minus());
  result.effects = parameters.effects(response);
  for (Effect& effect : std::span(result.effects).first(std::min(result.effects.size(), most_examined))) {
    const auto index = std::ranges::find(parameters.columns(), effect.parameter) - parameters.columns().begin();
    if (effect.is_clear) examine_groups(a, b, parameters.grouping(index), effect, result.regions);
  }
  return result;
}

MetricComparison compare_metric(const Study& a, const Study& b, std::array<int, 2> columns, std::int64_t worlds,
                                const Parameters& parameters) {
  MetricComparison result{.name = a.columns[columns[0]].name, .difference = {}, .effects = {}};
  Response response{.values = Column(worlds, unknown)};
  for (std::int64_t row = 0; row < worlds; ++row) {
    const std::array values{a.rows.columns[columns[0]][row], b.rows.columns[columns[1]][row]};
    if (a.rows.status[row] != 0 || b.rows.status[row] != 0 || !std::isfinite(values[1] - values[0])) continue;
    ++result.worlds;
    result.means = {result.means[0] + values[0], result.means[1] + values[1]};
    response.mean += response.values[row] = values[1] - values[0];
  }
  const auto count = static_cast<double>(result.worlds);
  result.means = {result.means[0] / count, result.means[1] / count};
  response.mean /= count;
  double squares = 0;
  for (const double value : response.values) squares += std::isnan(value) ? 0 : std::pow(value - response.mean, 2);
  result.difference = estimate_mean(response.mean, result.worlds > 1 ? std::sqrt(squares / (count - 1)) : unknown,
                                    std::array{Tally{result.worlds, 0}});
  if (squares > 0) result.effects = parameters.effects(response);
  return result;
}

}  // namespace

std::optional<int> column_like(const Study& study, const ResultColumn& column) {
  const auto found = std::ranges::find(study.columns, column.name, &ResultColumn::name);
  if (found == study.columns.end() || found->role != column.role) return std::nullopt;
  return static_cast<int>(found - study.columns.begin());
}

Comparison compare(const Study& a, const Study& b) {
  Comparison comparison{.worlds = std::min(a.rows.worlds(), b.rows.worlds()), .failure = {}, .metrics = {}};
  const Parameters parameters(a, [&](int column) {
    return Column(a.rows.columns[column].begin(), a.rows.columns[column].begin() + comparison.worlds);
  });
  if (!columns_with(a, Role::failed).empty() && !columns_with(b, Role::failed).empty())
    comparison.failure =
        compare_outcomes(outcomes_of(a, comparison.worlds), outcomes_of(b, comparison.worlds), parameters);
  for (const int column : columns_with(a, Role::metric)) {
    if (const auto other = column_like(b, a.columns[column]))
      comparison.metrics.push_back(compare_metric(a, b, {column, *other}, comparison.worlds, parameters));
  }
  return comparison;
}

}  // namespace droves::analysis
