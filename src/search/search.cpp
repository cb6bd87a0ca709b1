#include "search/search.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "search/subsets.hpp"

namespace droves::search {
namespace {

/// The sum of some weights, and the number of independent, equal ones that would give it as precisely.
struct Worth {
  double sum = 0;
  double count = 0;

  Worth(const Weights& weights, const Result& result) {
    std::map<std::uint32_t, double> by_root;
    for (const auto& [world, weight] : weights) by_root[result.roots[world]] += weight;
    double squares = 0;
    for (const auto& [root, part] : by_root) {
      sum += part;
      squares += part * part;
    }
    if (squares > 0) count = sum * sum / squares;
  }
};

Weights failures_among(Weights weights, const Worlds& worlds) {
  std::erase_if(weights, [&](const auto& entry) { return !worlds.has_failed(entry.first); });
  return weights;
}

/// Adds worlds to a sample, in which they count as at most `most` independent ones. Of very many it takes only some.
void add_to(WeightedPoints& sample, const Weights& weights, const Worlds& worlds, double most = HUGE_VAL) {
  constexpr double picks = 4000;
  const Worth worth(weights, worlds.result);
  std::vector<std::uint32_t> picked;
  double reached = 0.5;
  for (const auto& [world, weight] : weights) {
    const double before = std::floor(reached);
    reached += weight / worth.sum * picks;
    if (!(std::floor(reached) > before)) continue;
    picked.push_back(world);
    sample.weights.push_back((std::floor(reached) - before) / picks * std::min({worth.count, most, picks}));
  }
  const std::size_t first = sample.points.size();
  sample.points.resize(sample.weights.size());
  worlds.for_each(std::ssize(picked),
                  [&](std::int64_t i) { sample.points[first + i] = worlds.result.point_of(picked[i]); });
}

/// A world's density among plain ones, over that among those of the last round of importance sampling.
double weight_in_last_draw(std::uint32_t world, const Result& result) {
  const std::vector<double> point = result.point_of(world);
  double ratio = 1;
  for (std::size_t d = 0; d < point.size(); ++d) ratio *= result.space.densities.back()[d].ratio(point[d]);
  return 1 / (result.is_sudden ? (1 + ratio) / 2 : ratio);
}

/// Draws worlds like those of a sample.
Weights draw_like(const WeightedPoints& sample, std::int64_t count, Worlds& worlds) {
  Result& result = worlds.result;
  Density& density = result.space.densities.emplace_back(result.space.dimensions);
  worlds.for_each(std::ssize(density),
                  [&](std::int64_t d) { density[d] = Marginal::fitted(sample, static_cast<int>(d)); });
  const std::int64_t first = worlds.count();
  worlds.draw(count, result.levels.back() + 1, static_cast<std::uint32_t>(result.space.densities.size()));
  Weights weights(count);
  worlds.for_each(count, [&](std::int64_t i) {
    const auto world = static_cast<std::uint32_t>(first + i);
    weights[i] = {world, weight_in_last_draw(world, result)};
  });
  return weights;
}

/// The cross-entropy method: each round follows the failures of all before it. The first rounds only teach, and the
/// others each give an unbiased estimate. Where the subsets found few failures, their nearest worlds make up for that
/// at the start.
Weights sample_by_importance(Worlds& worlds, const Subsets& subsets) {
  constexpr std::array shares{0.08, 0.12, 0.3, 0.5};
  constexpr std::size_t teaching = 2;
  constexpr double enough_failures = 20;
  WeightedPoints failures;
  add_to(failures, failures_among(subsets.weights, worlds), worlds);
  const auto left = static_cast<double>(worlds.problem.most_worlds - worlds.count());
  Weights estimate;
  for (std::size_t round = 0; round < shares.size(); ++round) {
    WeightedPoints sample = failures;
    double known = 0;
    for (const double weight : failures.weights) known += weight;
    if (known < enough_failures) add_to(sample, subsets.nearest, worlds, enough_failures - known);
    const Weights drawn = draw_like(sample, static_cast<std::int64_t>(left * shares.at(round)), worlds);
    add_to(failures, failures_among(drawn, worlds), worlds);
    if (round >= teaching) estimate.insert(estimate.end(), drawn.begin(), drawn.end());
  }
  for (auto& entry : estimate) entry.second /= static_cast<double>(estimate.size());
  return estimate;
}

/// The part of the subsets' failures that so many `drawn` worlds hardly reach: one there would weigh a fifth of the
/// whole rate. A density of independent dimensions may have settled on one of two ways to fail that it cannot cover
/// together.
double share_out_of_reach(const Weights& failures, std::size_t drawn, const Worlds& worlds) {
  const double rate = Worth(failures, worlds.result).sum;
  std::vector<double> parts(failures.size());
  worlds.for_each(std::ssize(failures), [&](std::int64_t i) {
    const bool is_far = weight_in_last_draw(failures[i].first, worlds.result) / static_cast<double>(drawn) > rate / 5;
    parts[i] = is_far ? failures[i].second / rate : 0;
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

/// Importance sampling that has missed its heaviest weights looks more precise than it is, so it must win clearly, and
/// must not lie far below the other.
bool is_better(const Worth& by_importance, const Worth& by_subsets) {
  return by_importance.count > 4 * by_subsets.count &&
         std::log(by_subsets.sum / by_importance.sum) < 3 / std::sqrt(by_subsets.count);
}

}  // namespace

Result search(const Problem& problem, const Simulate& simulate) {
  Worlds worlds(problem, simulate);
  Result& result = worlds.result;
  worlds.draw(std::max(problem.most_worlds / 10, std::min<std::int64_t>(problem.most_worlds, 200)), 0, 0);
  const Subsets subsets = simulate_subsets(worlds, problem.most_worlds * 9 / 20);
  if (subsets.weights.empty()) {
    worlds.draw(problem.most_worlds - worlds.count(), 0, 0);
    result.weights.assign(worlds.count(), 1 / static_cast<double>(worlds.count()));
    return std::move(result);
  }

  result.is_sudden = !subsets.is_gradual;
  const Weights drawn = sample_by_importance(worlds, subsets);
  const Weights found = failures_among(subsets.weights, worlds);
  const Worth by_subsets(found, result);
  const Worth by_importance(failures_among(drawn, worlds), result);
  constexpr double most_out_of_reach = 0.1;
  const double out_of_reach = share_out_of_reach(found, drawn.size(), worlds);
  result.is_by_importance = result.is_sudden
                                ? by_importance.sum > by_subsets.sum / 2
                                : out_of_reach <= most_out_of_reach && is_better(by_importance, by_subsets);
  // Ways that make up the part s of the rate escape n independent failures with the chance (1 - s)^n. Here that is a
  // fifth.
  result.allowance = std::pow(5, 1 / std::max(by_subsets.count, 1.0));
  if (result.is_by_importance && !result.is_sudden) result.allowance /= 1 - out_of_reach;
  result.weights.resize(worlds.count());
  for (const auto& [world, weight] : result.is_by_importance ? drawn : subsets.weights) result.weights[world] = weight;
  return std::move(result);
}

}  // namespace droves::search
