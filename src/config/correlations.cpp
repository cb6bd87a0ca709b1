#include <Eigen/Cholesky>
#include <map>
#include <set>

#include "base/messages.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

/// Of the draws that an entry names, the first of each that share their random number.
std::set<int> draws_named(const Value& paths, const std::vector<Draw>& draws) {
  Names names = names_of(draws);
  for (const Draw& draw : draws) names.push_back(draw.group.empty() ? draw.name : draw.group);
  std::set<int> picks;
  for (const Value& path : one_or_many(paths)) {
    for (const int pick : pick_names(path.as_text(), names, "drawn number", path.place)) {
      const Draw& draw = draws[pick % draws.size()];
      if (draw.distribution == Draw::Distribution::grid) path.fail("names " + draw.name + ", which is not random");
      picks.insert(static_cast<int>(std::ranges::find(draws, draw.stream, &Draw::stream) - draws.begin()));
    }
  }
  if (picks.size() < 2) paths.fail("must name at least two numbers that are drawn under `randomize`");
  return picks;
}

}  // namespace

// With the correlation matrix L L^T, the numbers L z are correlated if the z are independent and standard normal.
void read_correlations(const Value& list, Scene& scene) {
  std::map<std::pair<int, int>, double> coefficients;
  std::set<int> involved;
  for (const Value& entry : list.as_list()) {
    entry.allow_keys({"between", "coefficient"});
    const double coefficient = required(entry, "coefficient").as_number({-1, 1, "a number from -1 to 1"});
    const std::set<int> picks = draws_named(required(entry, "between"), scene.draws);
    involved.insert(picks.begin(), picks.end());
    for (const int a : picks) {
      for (const int b : picks) coefficients[{a, b}] = coefficient;
    }
  }

  const std::vector<int> order(involved.begin(), involved.end());
  constexpr double slack = 1e-12;  // lets a coefficient be 1
  const auto entry = [&](Eigen::Index i, Eigen::Index j) {
    const auto found = coefficients.find({order[i], order[j]});
    return i == j ? 1 + slack : found != coefficients.end() ? found->second : 0;
  };
  const Eigen::LLT<Eigen::MatrixXd> factor(Eigen::MatrixXd::NullaryExpr(std::ssize(order), std::ssize(order), entry));
  if (factor.info() != Eigen::Success)
    list.fail("cannot all hold at once, as their matrix is not positive definite; a pair that is not named has 0");
  for (int i = 0; i < std::ssize(order); ++i) {
    for (Draw& draw : scene.draws) {
      if (draw.stream != scene.draws[order[i]].stream) continue;
      for (int j = 0; j <= i; ++j) draw.blends.push_back({factor.matrixL()(i, j), order[j]});
    }
  }
}

}  // namespace droves::scene
