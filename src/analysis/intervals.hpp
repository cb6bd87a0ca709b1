#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

// The formulas for confidence intervals. docs/statistics.md gives the reasons.
namespace droves::analysis {

inline constexpr double confidence = 0.95;
/// A figure that the worlds cannot give.
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

struct Interval {
  double low = unknown;
  double high = unknown;
};

struct Estimate {
  double value = unknown;
  Interval interval{};
  std::string_view method = "none";  ///< of the interval
};

/// A sum over the worlds of one replicate. Worlds that were drawn independently make a single tally.
struct Tally {
  std::int64_t worlds = 0;
  double sum = 0;
};

/// The chance of an event, which the tallies count.
Estimate estimate_rate(std::span<const Tally> events);

/// The mean of values that have this sample mean and standard deviation. The tallies sum their differences from `mean`.
Estimate estimate_mean(double mean, double deviation, std::span<const Tally> residuals);

/// A chance that is a sum over independent worlds, of which those with these `parts` gave any, and the others nothing.
Estimate estimate_sum(std::vector<double> parts);

/// The rate under B less that under A, from worlds that were tried under both.
Estimate estimate_paired_difference(std::int64_t only_b, std::int64_t only_a, std::int64_t worlds);

/// That so many trials, each with the chance `each`, give at least `events`.
double chance_of_at_least(std::int64_t events, std::int64_t trials, double each);
/// That `count` uniform numbers have a product of at most exp(-`log_sum`).
double chance_of_product(std::int64_t count, double log_sum);
/// The value that a standard normal number passes, in size, with this chance.
double size_by_chance(double chance);

/// The index, among `count` sorted values, of the lower end of a quantile's interval; -1 if they are too few for one.
std::int64_t index_below_quantile(double level, std::int64_t count);
/// That of the upper end; `count` if they are too few.
std::int64_t index_above_quantile(double level, std::int64_t count);

/// The share of variance between `groups` that values which have nothing to do with them pass with this `chance`.
double share_by_chance(std::int64_t groups, std::int64_t count, double chance);

}  // namespace droves::analysis
