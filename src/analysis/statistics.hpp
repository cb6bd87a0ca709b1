#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/effects.hpp"
#include "analysis/intervals.hpp"
#include "analysis/ranking.hpp"
#include "analysis/status_bits.hpp"

// The figures behind the summary and the report. They are of the valid worlds, those without a status bit, unless a
// comment says otherwise. After a search, they are of its plain worlds, but for those on failure. A row is an index
// into the study's rows.
namespace droves::analysis {

struct Rate {
  std::int64_t count = 0;
  std::int64_t worlds = 0;
  Estimate estimate{};
};

struct Quantile {
  double level = 0;
  double value = unknown;
  Interval interval{};
};

struct Histogram {
  Interval range{};
  std::vector<std::int64_t> counts{};  ///< in equal steps over the range; empty if no value is finite
  std::int64_t outside = 0;            ///< finite values so far out that they would squeeze the rest
};

struct Distribution {
  Rate finite;  ///< of a first time: how often it came

  // Of the finite values.
  Estimate mean;
  double deviation = unknown;
  Interval extremes;
  std::int64_t row_of_least = 0;
  std::int64_t row_of_greatest = 0;
  Histogram histogram;

  /// A first time that never came counts as infinite. Parameters and events have neither these nor a histogram.
  std::vector<Quantile> quantiles;
  std::optional<Rate> event;  ///< of a column that says whether something happened

  [[nodiscard]] bool varies() const { return extremes.low < extremes.high; }
};

struct Ranking {
  int column = 0;                 ///< `failed`, or a metric
  bool is_of_coming = false;      ///< it is of whether that first time came, and not of when
  std::vector<Effect> effects{};  ///< clear ones first, and then by share; empty if there is nothing to explain
  std::vector<Interaction> interactions{};
};

struct NumericalFailures {
  std::int64_t count = 0;
  std::array<std::int64_t, status_bits.size()> by_bit{};
  std::vector<std::int64_t> first_rows;
};

/// Steps in which the solver stopped before its tolerance, in all worlds.
struct UnsettledSteps {
  std::int64_t worlds = 0;  ///< that have any
  std::int64_t steps = 0;
  std::int64_t most_in_a_world = 0;
  std::vector<std::int64_t> worst_rows;  ///< those with the most, first
};

/// Failures that lie in one direction from the ordinary worlds.
struct Way {
  struct Cause {
    std::string name;       ///< of a dimension of the search
    double deviations = 0;  ///< the mean of its standard normal number
    double quantile = 0;    ///< the fraction of ordinary worlds that lie below that
  };

  double share = 0;  ///< of the failure rate
  std::int64_t typical_row = 0;
  std::vector<Cause> causes{};    ///< the most unusual first
  std::vector<int> conditions{};  ///< the columns of those that hold in a tenth of them or more
};

struct Failure {
  Rate rate;
  Rate at_worst;  ///< of all worlds, with each that failed numerically before its outcome taken as a failure
  Histogram times;
  std::vector<std::int64_t> earliest_rows;
  double lineages = 0;    ///< of a search: as many independent failures as would be as precise
  std::vector<Way> ways;  ///< of a search
};

struct Statistics {
  std::int64_t valid_worlds = 0;
  NumericalFailures numerical_failures;
  std::optional<UnsettledSteps> unsettled;  ///< unknown if the study did not count them
  std::vector<Distribution> columns;
  std::optional<Failure> failure;
  std::optional<Rate> success;
  std::vector<Ranking> rankings;  ///< that of `failed` comes first
};

Statistics statistics_of(const Study& study);

/// For each row, whether its outcome stands: it has no status bit, or got one only after a condition had settled it.
std::vector<bool> known_outcomes(const Study& study);

/// The indices of the columns with a role.
std::vector<int> columns_with(const Study& study, ResultColumn::Role role);

}  // namespace droves::analysis
