#pragma once

#include "analysis/statistics.hpp"

// Two studies of the same worlds, A and B. A difference is B less A.
namespace droves::analysis {

/// Neighbouring groups of a parameter in each of which one side fails clearly less.
struct Region {
  int parameter = 0;  ///< its column in A
  Interval range;
  bool b_is_better = false;
  std::array<double, 2> rates{};
};

struct OutcomeComparison {
  std::array<Rate, 2> rates;  ///< among the worlds that have an outcome in both
  Estimate difference;
  double chance = 1;  ///< of so uneven a split, or a more uneven one, if neither were better
  std::array<std::vector<std::int64_t>, 2> only_rows;  ///< that fail only in A, and only in B
  std::vector<Effect> effects;                         ///< on the difference
  std::vector<Region> regions;
};

struct MetricComparison {
  std::string name;
  std::int64_t worlds = 0;  ///< in which both are valid and finite
  std::array<double, 2> means{};
  Estimate difference;
  std::vector<Effect> effects;
};

struct Comparison {
  std::int64_t worlds = 0;
  std::optional<OutcomeComparison> failure;
  std::vector<MetricComparison> metrics;
};

/// Of the worlds that both have. The parameters are those of A.
Comparison compare(const Study& a, const Study& b);

/// `facts` is the JSON object with which the summary begins. Under `a` and `b` it has each one's `folder` and what it
/// `studied`.
Findings present(const Comparison& comparison, const Study& a, const Study& b, const std::string& facts);

/// The column of this name and role, if there is one.
std::optional<int> column_like(const Study& study, const ResultColumn& column);

}  // namespace droves::analysis
