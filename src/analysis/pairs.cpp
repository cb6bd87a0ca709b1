#include "analysis/pairs.hpp"

#include <Eigen/Core>
#include <cmath>

namespace droves::analysis {
namespace {

using Cells = Eigen::Array44d;

/// Three patterns over the quarters, as columns, which have a mean of 0 and a variance of 1 and are uncorrelated. Those
/// for which there are too few quarters are 0.
Eigen::Matrix<double, 4, 3> patterns_for(const Eigen::Array4d& shares) {
  Eigen::Matrix4d patterns{{1, -1, 1, -1}, {1, -1, -1, 1}, {1, 1, -1, -1}, {1, 1, 1, 1}};
  const auto product = [&](int i, int j) { return (patterns.col(i).array() * patterns.col(j).array() * shares).sum(); };
  for (int i = 1; i < 4; ++i) {
    for (int j = 0; j < i; ++j) patterns.col(i) -= product(i, j) * patterns.col(j);
    patterns.col(i) *= product(i, i) > 1e-9 ? 1 / std::sqrt(product(i, i)) : 0;
  }
  return patterns.rightCols<3>();
}

}  // namespace

Quarters quarters_of(const Grouping& grouping, std::size_t worlds) {
  Quarters quarters{std::vector<std::uint8_t>(worlds), {}};
  const std::size_t groups = grouping.ranges.size();
  for (std::size_t world = 0; world < worlds; ++world)
    quarters.quarter[world] = static_cast<std::uint8_t>(std::size_t{grouping.group[world]} * 4 / groups);
  for (std::size_t group = 0; group < groups; ++group) {
    Interval& range = quarters.ranges.at(group * 4 / groups);
    range = {std::fmin(range.low, grouping.ranges[group].low), std::fmax(range.high, grouping.ranges[group].high)};
  }
  return quarters;
}

std::optional<Interaction> measure_interaction(const Quarters& a, const Quarters& b, const Response& response,
                                               double threshold) {
  Cells counts = Cells::Zero();
  Cells sums = Cells::Zero();
  Cells squares = Cells::Zero();
  for (std::size_t world = 0; world < a.quarter.size(); ++world) {
    const double residual = response.values[world] - response.mean;
    if (!std::isfinite(residual)) continue;
    const int cell = a.quarter[world] + 4 * b.quarter[world];
    ++counts(cell);
    sums(cell) += residual;
    squares(cell) += residual * residual;
  }
  const double worlds = counts.sum();
  if (!(squares.sum() > 0)) return std::nullopt;
  const auto of_a = patterns_for(counts.rowwise().sum() / worlds);
  const auto of_b = patterns_for(counts.colwise().sum().transpose() / worlds);
  const auto contrasts = [&](const Cells& cells) -> Eigen::Array33d {
    return of_a.transpose() * cells.matrix() * of_b;
  };
  // Parameters that are correlated would pass on their own effects as a joint one.
  if (contrasts(counts).abs().maxCoeff() > 4.5 * std::sqrt(worlds)) return std::nullopt;
  // Each contrast is held against its own squares, so that a few events cannot pass for many.
  const Eigen::Array33d variances = of_a.cwiseAbs2().transpose() * squares.matrix() * of_b.cwiseAbs2();
  if (!(contrasts(sums).square() > threshold * threshold * variances).any()) return std::nullopt;

  Interaction found;
  found.share = std::max((contrasts(sums).square().sum() - variances.sum()) / worlds / squares.sum(), 0.0);
  Eigen::Index row = 0;
  Eigen::Index column = 0;
  found.response = response.mean + (counts > 0).select(sums / counts, -HUGE_VAL).maxCoeff(&row, &column);
  found.where = {a.ranges.at(row), b.ranges.at(column)};
  return found;
}

}  // namespace droves::analysis
