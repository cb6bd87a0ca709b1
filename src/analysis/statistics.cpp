#include "analysis/statistics.hpp"

#include <algorithm>
#include <cmath>

#include <tuple>

#include "analysis/jobs.hpp"
#include "analysis/ordering.hpp"
#include "analysis/rare.hpp"
#include "base/numbers.hpp"

namespace droves::analysis {
namespace {

using Role = ResultColumn::Role;
using Values = std::vector<double>;

using range::infinity;
constexpr std::array quantile_levels{0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99};
constexpr std::size_t most_listed_worlds = 10;

/// Some of a study's rows. Values that are handed to it have one entry for each.
class Sample {
 public:
  Sample(const Study& study, const std::function<bool(std::int64_t row)>& includes) : study_(study) {
    // Fixed cases are not spread evenly over the replicates, which then differ by more than chance.
    if (study.sampling.method != scene::Sampling::Method::random && !study.sampling.has_fixed_cases) {
      replicates_ = study.sampling.replicates;
    }
    for (std::int64_t row = 0; row < (study.search ? study.search->plain_worlds : study.rows.worlds()); ++row) {
      if (!includes(row)) continue;
      rows_.push_back(row);
      replicate_.push_back(static_cast<int>((study.rows.first_world + row) % replicates_));
    }
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(rows_); }
  [[nodiscard]] std::int64_t row(std::int64_t index) const { return rows_[index]; }

  [[nodiscard]] Values values(int column) const {
    const Values& all = study_.rows.columns[column];
    Values values(rows_.size());
    std::transform(rows_.begin(), rows_.end(), values.begin(), [&](std::int64_t row) { return all[row]; });
    return values;
  }

  /// Sums `term(index)` by replicate, over the worlds for which it is finite.
  template <class Term>
  [[nodiscard]] std::vector<Tally> tallies(Term term) const {
    std::vector<Tally> tallies(replicates_);
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const double value = term(index);
      if (!std::isfinite(value)) continue;
      Tally& tally = tallies[replicate_[index]];
      ++tally.worlds;
      tally.sum += value;
    }
    return tallies;
  }

  template <class Event>
  [[nodiscard]] Rate rate(Event happened) const {
    const std::vector<Tally> events = tallies(happened);
    Rate rate{.estimate = estimate_rate(events)};
    for (const Tally& tally : events) {
      rate.count += std::llround(tally.sum);
      rate.worlds += tally.worlds;
    }
    return rate;
  }

  [[nodiscard]] bool has_replicates() const { return replicates_ > 1; }

 private:
  const Study& study_;
  int replicates_ = 1;
  std::vector<std::int64_t> rows_;
  std::vector<int> replicate_;
};

void find_extremes(const Sample& sample, const Values& values, Distribution& result) {
  Interval extremes{infinity, -infinity};
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double value = values[index];
    if (!std::isfinite(value)) continue;
    if (value < extremes.low) std::tie(extremes.low, result.row_of_least) = std::pair(value, sample.row(index));
    if (value > extremes.high) std::tie(extremes.high, result.row_of_greatest) = std::pair(value, sample.row(index));
  }
  result.extremes = extremes;
}

/// In two passes, which keeps the digits where the spread is small beside the mean.
void find_moments(const Sample& sample, const Values& values, Distribution& result) {
  const double least = result.extremes.low;
  const double greatest = result.extremes.high;
  const auto count = static_cast<double>(result.finite.count);
  double excess = 0;
  bool has_two_values = result.varies();
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    excess += value - least;
    has_two_values = has_two_values && (value == least || value == greatest);
  }
  const double mean = least + excess / count;

  double squares = 0;
  for (const double value : values) squares += std::isfinite(value) ? (value - mean) * (value - mean) : 0;
  if (count > 1) result.deviation = std::sqrt(squares / (count - 1));

  if (has_two_values && sample.has_replicates()) {
    // That is a rate in other units, and replicates of it can agree by chance just as counts do.
    const auto is_greatest = [&](std::size_t index) { return (values[index] - least) / (greatest - least); };
    const Estimate rate = sample.rate(is_greatest).estimate;
    const auto scaled = [&](double share) { return std::lerp(least, greatest, share); };
    result.mean = {mean, {scaled(rate.interval.low), scaled(rate.interval.high)}, rate.method};
    return;
  }
  const auto residual = [&](std::size_t index) { return values[index] - mean; };
  result.mean = estimate_mean(mean, result.deviation, sample.tallies(residual));
}

std::vector<Quantile> quantiles_of(Values values, bool is_first_time) {
  const auto is_nan = [](double value) { return std::isnan(value); };
  if (is_first_time) std::replace_if(values.begin(), values.end(), is_nan, infinity);
  std::erase_if(values, is_nan);
  const std::int64_t count = std::ssize(values);
  const auto is_index = [&](std::int64_t index) { return index >= 0 && index < count; };

  // For each level: the ends of its interval, and the two values that it lies between.
  std::vector<std::int64_t> indices;
  for (const double level : quantile_levels) {
    const double place = level * (count - 1);
    indices.insert(indices.end(), {index_below_quantile(level, count), index_above_quantile(level, count),
                                   std::llround(std::floor(place)), std::llround(std::ceil(place))});
  }
  std::vector<std::int64_t> distinct;
  std::copy_if(indices.begin(), indices.end(), std::back_inserter(distinct), is_index);
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  sort_at(values, distinct);

  std::vector<Quantile> quantiles;
  for (const double level : quantile_levels) {
    const auto at = [&](std::size_t part) {
      const std::int64_t index = indices[4 * quantiles.size() + part];
      return is_index(index) ? values[index] : unknown;
    };
    const double place = level * (count - 1);
    const bool is_finite = std::isfinite(at(2)) && std::isfinite(at(3));
    const double value = is_finite ? std::lerp(at(2), at(3), place - std::floor(place)) : at(2) + at(3);
    quantiles.push_back({level, value, {at(0), at(1)}});
  }
  return quantiles;
}

/// Times come in whole steps. Bins that held unequal numbers of steps would make a comb, so these hold equal numbers.
Histogram empty_bins(const Values& values, Interval range, std::int64_t bins) {
  constexpr std::int64_t most_steps = 500;
  Values levels = levels_of(values, most_steps);
  std::erase_if(levels, [&](double level) { return level < range.low || level > range.high; });
  double gap = infinity;
  for (std::size_t index = 1; index < levels.size(); ++index) gap = std::min(gap, levels[index] - levels[index - 1]);
  const double steps = levels.size() < 2 ? infinity : std::round((levels.back() - levels.front()) / gap);
  if (!(steps <= most_steps)) return {range, std::vector<std::int64_t>(bins)};

  const double step = (levels.back() - levels.front()) / steps;
  const double steps_in_bin = std::ceil((steps + 1) / bins);
  const double whole_bins = std::ceil((steps + 1) / steps_in_bin);
  const double low = levels.front() - step / 2;
  return {{low, low + whole_bins * steps_in_bin * step}, std::vector<std::int64_t>(std::llround(whole_bins))};
}

Histogram histogram_of(const Values& values, Interval range, std::int64_t count) {
  if (!std::isfinite(4 * (range.high - range.low))) return {};
  if (range.low == range.high) return {range, {count}};
  Histogram histogram = empty_bins(values, range, std::clamp<std::int64_t>(std::llround(2 * std::cbrt(count)), 4, 40));
  const auto [low, high] = histogram.range;
  const std::int64_t bins = std::ssize(histogram.counts);
  for (const double value : values) {
    if (value >= low && value <= high) {
      ++histogram.counts[std::min(static_cast<std::int64_t>((value - low) / (high - low) * bins), bins - 1)];
    } else if (std::isfinite(value)) {
      ++histogram.outside;
    }
  }
  return histogram;
}

/// All of the values, but for a tail that is several times as long as their bulk is wide.
Interval range_to_draw(const Distribution& distribution) {
  const double first = distribution.quantiles.front().value;
  const double last = distribution.quantiles.back().value;
  const double bulk = last - first;
  Interval range = distribution.extremes;
  if (!std::isfinite(bulk) || bulk == 0) return range;
  if (range.low < first - 3 * bulk) range.low = first - bulk / 2;
  if (range.high > last + 3 * bulk) range.high = last + bulk / 2;
  return range;
}

Distribution distribution_of(const Sample& sample, const ResultColumn& column, const Values& values) {
  Distribution result;
  result.finite = sample.rate([&](std::size_t index) { return std::isfinite(values[index]); });
  if (result.finite.count > 0) {
    find_extremes(sample, values, result);
    find_moments(sample, values, result);
  }
  if (column.role == Role::condition || column.role == Role::succeeded || column.role == Role::failed) {
    result.event = sample.rate([&](std::size_t index) { return values[index] != 0; });
    result.mean = result.event->estimate;
  } else if (column.role != Role::parameter && column.role != Role::echo && column.role != Role::note) {
    result.quantiles = quantiles_of(values, column.is_first_time);
    result.histogram = histogram_of(values, range_to_draw(result), result.finite.count);
  }
  return result;
}

NumericalFailures numerical_failures_of(const Rows& rows) {
  NumericalFailures failures;
  for (std::int64_t row = 0; row < rows.worlds(); ++row) {
    if (rows.status[row] == 0) continue;
    ++failures.count;
    if (failures.first_rows.size() < most_listed_worlds) failures.first_rows.push_back(row);
    for (std::size_t index = 0; index < status_bits.size(); ++index) {
      if ((rows.status[row] & status_bits[index].bit) != 0) ++failures.by_bit[index];
    }
  }
  return failures;
}

UnsettledSteps unsettled_steps_of(const std::vector<std::uint32_t>& counts) {
  UnsettledSteps unsettled;
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < std::ssize(counts); ++row) {
    if (counts[row] > 0) rows.push_back(row);
    unsettled.steps += counts[row];
  }
  unsettled.worlds = std::ssize(rows);
  const auto listed = rows.begin() + std::min(rows.size(), most_listed_worlds);
  std::partial_sort(rows.begin(), listed, rows.end(),
                    [&](std::int64_t a, std::int64_t b) { return std::pair(counts[b], a) < std::pair(counts[a], b); });
  unsettled.worst_rows.assign(rows.begin(), listed);
  if (!rows.empty()) unsettled.most_in_a_world = counts[rows.front()];
  return unsettled;
}

bool is_outcome(Role role) {
  return role == Role::condition || role == Role::succeeded || role == Role::failed || role == Role::time;
}

Failure failure_of(const Study& study, int column, const Rate& rate, const std::vector<bool>& known) {
  const Values& failed = study.rows.columns[column];
  Failure failure;
  failure.rate = rate;
  const Sample all(study, [](std::int64_t /*row*/) { return true; });
  failure.at_worst = all.rate([&](std::size_t row) { return !known[row] || failed[row] != 0; });

  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < study.rows.worlds(); ++row) {
    if (known[row] && failed[row] != 0) rows.push_back(row);
  }
  const std::size_t listed = std::min(rows.size(), most_listed_worlds);
  const std::vector<int> time_column = columns_with(study, Role::time);
  if (!rows.empty() && !time_column.empty()) {
    const Values& time = study.rows.columns[time_column.front()];
    Values times(rows.size());
    std::transform(rows.begin(), rows.end(), times.begin(), [&](std::int64_t row) { return time[row]; });
    const auto [first, last] = std::minmax_element(times.begin(), times.end());
    failure.times = histogram_of(times, {*first, *last}, std::ssize(times));
    std::partial_sort(rows.begin(), rows.begin() + listed, rows.end(),
                      [&](std::int64_t a, std::int64_t b) { return std::pair(time[a], a) < std::pair(time[b], b); });
  }
  failure.earliest_rows.assign(rows.begin(), rows.begin() + listed);
  return failure;
}

/// Has no values if they are all the same.
Response response_of(const Sample& sample, const Ranking& ranking, const Distribution& distribution) {
  if (!ranking.is_of_coming) {
    if (!distribution.varies()) return {};
    return {sample.values(ranking.column), distribution.mean.value, distribution.event.has_value()};
  }
  const Rate& came = distribution.finite;
  if (came.count == 0 || came.count == came.worlds) return {};
  Values values = sample.values(ranking.column);
  for (double& value : values) value = std::isfinite(value) ? 1 : 0;
  return {std::move(values), came.estimate.value, true};
}

std::vector<Ranking> rankings_of(const Study& study, const Sample& sample, const Parameters& parameters,
                                 const std::vector<Distribution>& columns, Role role) {
  std::vector<Ranking> rankings;
  for (const int column : columns_with(study, role)) {
    if (study.columns[column].is_first_time) rankings.push_back({.column = column, .is_of_coming = true});
    rankings.push_back({.column = column});
  }
  for (Ranking& ranking : rankings) {
    const Response response = response_of(sample, ranking, columns[ranking.column]);
    if (response.values.empty()) continue;
    ranking.effects = parameters.effects(response);
    ranking.interactions = parameters.interactions(response, ranking.effects, rankings.size());
  }
  return rankings;
}

}  // namespace

std::vector<int> columns_with(const Study& study, Role role) {
  std::vector<int> indices;
  for (int index = 0; index < std::ssize(study.columns); ++index) {
    if (study.columns[index].role == role) indices.push_back(index);
  }
  return indices;
}

std::vector<bool> known_outcomes(const Study& study) {
  std::vector<bool> known(study.rows.status.size());
  for (std::size_t row = 0; row < known.size(); ++row) known[row] = study.rows.status[row] == 0;
  for (const Role role : {Role::condition, Role::succeeded}) {
    for (const int column : columns_with(study, role)) {
      for (std::size_t row = 0; row < known.size(); ++row)
        known[row] = known[row] || study.rows.columns[column][row] == 1;
    }
  }
  return known;
}

Statistics statistics_of(const Study& study) {
  const std::vector<bool> known = known_outcomes(study);
  const Sample valid(study, [&](std::int64_t row) { return study.rows.status[row] == 0; });
  const Sample decided(study, [&](std::int64_t row) { return known[row]; });
  Statistics statistics;
  statistics.valid_worlds = valid.size();
  statistics.numerical_failures = numerical_failures_of(study.rows);
  if (!study.rows.unsettled_steps.empty()) statistics.unsettled = unsettled_steps_of(study.rows.unsettled_steps);
  statistics.columns.resize(study.columns.size());
  for_each_job(study.columns.size(), study.threads, [&](std::size_t column) {
    const Sample& sample = is_outcome(study.columns[column].role) ? decided : valid;
    statistics.columns[column] = distribution_of(sample, study.columns[column], sample.values(column));
  });
  for (const int column : columns_with(study, Role::failed)) {
    statistics.failure = failure_of(study, column, *statistics.columns[column].event, known);
  }
  for (const int column : columns_with(study, Role::succeeded)) statistics.success = statistics.columns[column].event;
  if (!statistics.failure && columns_with(study, Role::metric).empty()) return statistics;

  const Parameters of_decided(study, [&](int column) { return decided.values(column); });
  std::optional<Parameters> of_valid;
  if (valid.size() != decided.size()) of_valid.emplace(study, [&](int column) { return valid.values(column); });
  statistics.rankings = rankings_of(study, decided, of_decided, statistics.columns, Role::failed);
  std::ranges::move(rankings_of(study, valid, of_valid ? *of_valid : of_decided, statistics.columns, Role::metric),
                    std::back_inserter(statistics.rankings));
  if (study.search) weigh_failures(study, of_decided, statistics);
  return statistics;
}

}  // namespace droves::analysis
