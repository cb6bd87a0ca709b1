#include "analysis/effects.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/ordering.hpp"
#include "base/numbers.hpp"

namespace droves::analysis {
namespace {

using range::infinity;
constexpr std::int64_t most_equal_groups = 20;
constexpr std::int64_t most_levels = 32;
constexpr std::int64_t most_categories = 256;
/// With fewer events, or fewer worlds without one, the noise level is a poor guide.
constexpr double fewest_events = 5;

/// The values at which the second and each later group begin.
std::vector<double> edges_of(std::span<const double> parameter, bool is_category) {
  std::vector<double> values(parameter.begin(), parameter.end());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.size() < 2) return {};
  const std::int64_t count = std::ssize(values);
  const std::vector<double> levels =
      levels_of(values, std::min(is_category ? most_categories : most_levels, count / 2));
  if (!levels.empty()) return {levels.begin() + 1, levels.end()};

  const auto groups = std::clamp<std::int64_t>(std::llround(std::sqrt(count)), 2, most_equal_groups);
  std::vector<std::int64_t> starts;
  for (std::int64_t group = 0; group < groups; ++group) starts.push_back(count * group / groups);
  sort_at(values, starts);

  // A value that fills a whole group is kept apart from those above it.
  std::vector<double> edges;
  for (std::size_t group = 1; group < starts.size(); ++group) {
    const double edge = values[starts[group]];
    edges.push_back(edge == values[starts[group - 1]] ? std::nextafter(edge, infinity) : edge);
  }
  return edges;
}

/// Of the responses in a group, less the mean of all.
struct Sums {
  std::int64_t worlds = 0;
  double first = 0;
  double second = 0;

  [[nodiscard]] double mean() const { return first / worlds; }
  [[nodiscard]] double squares_within() const { return std::max(second - first * mean(), 0.0); }
};

Estimate response_in(const Sums& sums, const Response& response) {
  const double mean = response.mean + sums.mean();
  if (response.is_event) return estimate_rate(std::array{Tally{sums.worlds, std::round(mean * sums.worlds)}});
  const double deviation = sums.worlds > 1 ? std::sqrt(sums.squares_within() / (sums.worlds - 1)) : unknown;
  return estimate_mean(mean, deviation, std::array{Tally{sums.worlds, 0}});
}

/// `variance` is that within groups, pooled.
std::string_view direction_of(const std::vector<Sums>& groups, std::int64_t worlds, double variance) {
  // Among 20 groups with one mean, the two that lie furthest apart pass this many standard errors once in 20 times.
  constexpr double clear_step = 3.5;
  const auto variance_of_mean = [&](const Sums& sums) {
    return std::max(variance, sums.squares_within() / sums.worlds) / sums.worlds;
  };
  bool rises = false;
  bool falls = false;
  for (auto later = groups.begin(); later != groups.end(); ++later) {
    for (auto earlier = groups.begin(); earlier != later; ++earlier) {
      const double margin = clear_step * std::sqrt(variance_of_mean(*earlier) + variance_of_mean(*later));
      rises = rises || later->mean() - earlier->mean() > margin;
      falls = falls || earlier->mean() - later->mean() > margin;
    }
  }
  if (rises || falls) return rises == falls ? "mixed" : rises ? "rising" : "falling";

  // No single step stands out, so the trend over the parameter's ranks decides.
  double trend = 0;
  double rank_squares = 0;
  double below = 0;
  for (const Sums& sums : groups) {
    const double rank = below + 0.5 * (sums.worlds - worlds);
    trend += rank * sums.first;
    rank_squares += rank * rank * sums.worlds;
    below += sums.worlds;
  }
  if (std::abs(trend) < 2 * std::sqrt(variance * rank_squares)) return "mixed";
  return trend > 0 ? "rising" : "falling";
}

}  // namespace

Grouping group_worlds(std::span<const double> parameter, bool is_category) {
  const std::vector<double> edges = edges_of(parameter, is_category);
  const std::size_t groups = edges.size() + 1;
  Grouping grouping{.group = std::vector<std::uint8_t>(parameter.size()),
                    .ranges = std::vector<Interval>(groups, {infinity, -infinity}),
                    .centres = std::vector<double>(groups)};
  std::vector<std::int64_t> sizes(groups);
  for (std::size_t world = 0; world < parameter.size(); ++world) {
    const double value = parameter[world];
    // Counting has no branch to mispredict, so it beats a binary search.
    const auto group = std::count_if(edges.begin(), edges.end(), [&](double edge) { return edge <= value; });
    grouping.group[world] = static_cast<std::uint8_t>(group);
    Interval& range = grouping.ranges[group];
    range = {std::min(range.low, value), std::max(range.high, value)};
    grouping.centres[group] += value;
    ++sizes[group];
  }
  for (std::size_t group = 0; group < groups; ++group) {
    const Interval& range = grouping.ranges[group];
    double& centre = grouping.centres[group];
    if (sizes[group] > 0) centre = range.low == range.high ? range.low : centre / sizes[group];
  }
  return grouping;
}

Effect measure_effect(const Grouping& grouping, const Response& response, std::int64_t parameters) {
  std::vector<Sums> groups(grouping.ranges.size());
  for (std::size_t world = 0; world < response.values.size(); ++world) {
    const double residual = response.values[world] - response.mean;
    if (!std::isfinite(residual)) continue;
    Sums& sums = groups[grouping.group[world]];
    ++sums.worlds;
    sums.first += residual;
    sums.second += residual * residual;
  }

  Effect effect;
  std::int64_t worlds = 0;
  double total = 0;
  double within = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Sums& sums = groups[group];
    if (sums.worlds == 0) continue;
    effect.curve.push_back({grouping.ranges[group], grouping.centres[group], sums.worlds, response_in(sums, response)});
    worlds += sums.worlds;
    total += sums.second;
    within += sums.squares_within();
  }
  std::erase_if(groups, [](const Sums& sums) { return sums.worlds == 0; });
  const std::int64_t freedom = worlds - std::ssize(groups);
  if (groups.size() < 2 || freedom == 0 || total == 0 || !std::isfinite(total)) return effect;

  // The correlation ratio, 1 - within / total, with each sum of squares over its degrees of freedom.
  const auto unbiased = [&](double share) { return std::max(1 - (1 - share) * (worlds - 1) / freedom, 0.0); };
  effect.share = unbiased(1 - within / total);
  effect.noise = unbiased(share_by_chance(std::ssize(groups), worlds, (1 - confidence) / parameters));
  const bool is_rare =
      response.is_event && std::round(std::min(response.mean, 1 - response.mean) * worlds) < fewest_events;
  effect.is_clear = effect.share > effect.noise && !is_rare;
  constexpr double rounding = 1e-12;  // all that varies within groups if the parameter explains everything
  if (effect.is_clear) effect.direction = direction_of(groups, worlds, std::max(within, rounding * total) / freedom);
  return effect;
}

std::string_view direction_of_events(const std::array<double, 3>& thirds) {
  const auto [low, middle, high] = thirds;
  if (high >= middle && high > 3 * low) return "rising";
  return low >= middle && low > 3 * high ? "falling" : "mixed";
}

}  // namespace droves::analysis
