#include "analysis/intervals.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace droves::analysis {
namespace {

constexpr double tail = (1 - confidence) / 2;
constexpr double normal_quantile = 1.959963984540054;  // leaves `tail` above it

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// The value that Beta(a, b) passes with this chance.
double beta_upper_quantile(double a, double b, double chance) {
  return boost::math::ibetac_inv(a, b, chance, InDoubles());
}

/// Leaves `tail` above it. With f degrees of freedom, t^2 / (f + t^2) is Beta(1/2, f/2).
double student_quantile(double freedom) {
  const double share = beta_upper_quantile(0.5, 0.5 * freedom, 2 * tail);
  return std::sqrt(freedom * share / (1 - share));
}

/// Wilson's score interval: all p with |rate - p| <= z sqrt(p (1 - p) / trials).
Interval wilson(double rate, double trials, double z = normal_quantile) {
  const double pull = z * z / trials;
  const double centre = (rate + pull / 2) / (1 + pull);
  const double half = std::sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull);
  return {rate == 0 ? 0 : centre - half, rate == 1 ? 1 : centre + half};
}

/// Of the tallies that have worlds.
struct Totals {
  std::int64_t replicates = 0;
  std::int64_t worlds = 0;
  double sum = 0;
  double least_sum = std::numeric_limits<double>::infinity();
  double greatest_sum = -std::numeric_limits<double>::infinity();

  explicit Totals(std::span<const Tally> tallies) {
    for (const Tally& tally : tallies) {
      if (tally.worlds == 0) continue;
      ++replicates;
      worlds += tally.worlds;
      sum += tally.sum;
      least_sum = std::min(least_sum, tally.sum);
      greatest_sum = std::max(greatest_sum, tally.sum);
    }
  }

  /// Replicates of one world each are just independent worlds.
  [[nodiscard]] bool has_replicates() const { return replicates > 1 && replicates < worlds; }
};

/// The variance of the grand total, from R replicates of any sizes: R / (R - 1) sum (s_r - mean n_r)^2.
double variance_of_total(std::span<const Tally> tallies, const Totals& totals) {
  double squares = 0;
  for (const Tally& tally : tallies) squares += std::pow(tally.sum - tally.worlds * (totals.sum / totals.worlds), 2);
  return squares * totals.replicates / (totals.replicates - 1);
}

/// Where one stratified parameter decides the outcome, every replicate counts some k or k + 1. All that is left to
/// chance is how many have the extra event, and that is binomial. With so few trials, z in the place of `t`
/// would cover as little as 92%.
Interval interval_of_extra_events(const Totals& totals, double t) {
  const double base = totals.least_sum * totals.replicates;
  Interval extra = wilson((totals.sum - base) / totals.replicates, totals.replicates, t);
  if (totals.sum == base) extra.low = -extra.high;  // they may just as well all have it
  const auto rate = [&](double share) {
    return std::clamp((base + share * totals.replicates) / totals.worlds, 0.0, 1.0);
  };
  return {rate(extra.low), rate(extra.high)};
}

}  // namespace

Estimate estimate_rate(std::span<const Tally> events) {
  const Totals totals(events);
  if (totals.worlds == 0) return {};
  const auto worlds = static_cast<double>(totals.worlds);
  const double rate = totals.sum / worlds;
  if (!totals.has_replicates() || rate == 0 || rate == 1) return {rate, wilson(rate, worlds), "wilson"};

  // Wilson's interval for as many independent worlds as would give the variance that the replicates show. Counts
  // cannot show less than 1, which is what one event more in one replicate gives.
  const double variance = std::max(variance_of_total(events, totals), 1.0);
  const double effective_worlds = rate * (1 - rate) * worlds * worlds / variance;
  const double t = student_quantile(totals.replicates - 1);
  Interval interval = wilson(rate, effective_worlds, t);
  if (totals.greatest_sum - totals.least_sum <= 1) {
    const Interval other = interval_of_extra_events(totals, t);
    interval = {std::min(interval.low, other.low), std::max(interval.high, other.high)};
  }
  return {rate, interval, "replicates"};
}

Estimate estimate_mean(double mean, double deviation, std::span<const Tally> residuals) {
  // Values that are all alike say nothing of how far off a rare one might be.
  if (!std::isfinite(deviation) || deviation == 0) return {mean};
  const Totals totals(residuals);
  const auto within = [&](double error, std::int64_t freedom) {
    const double half = student_quantile(freedom) * error;
    return Interval{mean - half, mean + half};
  };
  const double independent_error = deviation / std::sqrt(static_cast<double>(totals.worlds));
  if (totals.has_replicates()) {
    constexpr double rounding = 1e-9;
    const double error = std::sqrt(variance_of_total(residuals, totals)) / totals.worlds;
    if (error > rounding * independent_error) return {mean, within(error, totals.replicates - 1), "replicates"};
  }
  return {mean, within(independent_error, totals.worlds - 1), "t"};
}

// The interval is Student's for the logarithm. The parts are very unequal, so its degrees of freedom are those of as
// many equal ones as would give the same spread.
// One part that dwarfs the others leaves hardly any, yet the sum is at least that of the others, so they bound it too.
Estimate estimate_sum(std::vector<double> parts) {
  constexpr std::size_t most_left_out = 3;
  std::ranges::sort(parts);
  Estimate estimate{0, {0, 1}, "weighted"};
  double squares = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    estimate.value += parts[i];
    squares += parts[i] * parts[i];
    if (i + 1 + most_left_out < parts.size()) continue;
    const double effective = estimate.value * estimate.value / squares;
    const double factor = std::exp(student_quantile(std::max(effective - 1, 1.0)) / std::sqrt(effective));
    estimate.interval = {std::max(estimate.interval.low, estimate.value / factor),
                         std::min(estimate.value * factor, 1.0)};
  }
  return estimate;
}

// Tango's score interval (Statistics in Medicine 17, 1998), whose statistic falls as the supposed difference rises.
Estimate estimate_paired_difference(std::int64_t only_b, std::int64_t only_a, std::int64_t worlds) {
  if (worlds == 0) return {};
  const auto b = static_cast<double>(only_b);
  const auto a = static_cast<double>(only_a);
  const auto n = static_cast<double>(worlds);
  const auto score = [&](double difference) {
    const double linear = (2 * n - b + a) * difference - b - a;
    const double likeliest_a =
        (std::sqrt(std::max(linear * linear + 8 * n * a * difference * (1 - difference), 0.0)) - linear) / (4 * n);
    return (b - a - n * difference) / std::sqrt(n * (2 * likeliest_a + difference * (1 - difference)));
  };
  const double estimate = (b - a) / n;
  const auto bound = [&](double outside) {
    double inside = estimate;
    for (int halving = 0; halving < 60; ++halving) {
      const double middle = (inside + outside) / 2;
      (std::abs(score(middle)) <= normal_quantile ? inside : outside) = middle;
    }
    return inside;
  };
  return {estimate, {bound(-1), bound(1)}, "tango"};
}

double chance_of_at_least(std::int64_t events, std::int64_t trials, double each) {
  return events <= 0 ? 1
                     : boost::math::ibeta(static_cast<double>(events), static_cast<double>(trials - events + 1), each,
                                          InDoubles());
}

double chance_of_product(std::int64_t count, double log_sum) {
  return boost::math::gamma_q(static_cast<double>(count), log_sum, InDoubles());
}

double size_by_chance(double chance) { return std::sqrt(2.0) * boost::math::erfc_inv(chance, InDoubles()); }

std::int64_t index_below_quantile(double level, std::int64_t count) {
  // The value at index i lies above the quantile if at most i values lie below that, which is a binomial tail.
  std::int64_t safe = -1;
  for (std::int64_t unsafe = count; unsafe - safe > 1;) {
    const std::int64_t index = (safe + unsafe) / 2;
    const double chance = boost::math::ibetac(index + 1.0, static_cast<double>(count - index), level, InDoubles());
    (chance <= tail ? safe : unsafe) = index;
  }
  return safe;
}

std::int64_t index_above_quantile(double level, std::int64_t count) {
  return count - 1 - index_below_quantile(1 - level, count);
}

double share_by_chance(std::int64_t groups, std::int64_t count, double chance) {
  return beta_upper_quantile(0.5 * (groups - 1), 0.5 * (count - groups), chance);
}

}  // namespace droves::analysis
