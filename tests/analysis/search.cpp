#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <numeric>

#include "analysis/rare.hpp"
#include "kernels/episode/sampling.hpp"
#include "support/catch.hpp"

namespace droves::test {
namespace {

using Uniforms = std::span<const double>;

/// A world fails if any margin is negative.
struct ExactProblem {
  std::string name;
  int dimensions;
  double rate;
  std::function<std::vector<double>(Uniforms u, double noise)> margins;
};

double normal(double u) { return kernels::normal_quantile(u); }
double beyond(double z) { return kernels::normal_probability(-z); }

/// That the sum of so many exponential numbers passes x.
double gamma_tail(int count, double x) {
  double sum = 0;
  double term = std::exp(-x);
  for (int k = 1; k <= count; term *= x / k++) sum += term;
  return sum;
}

ExactProblem one_normal(double z) {
  return {"one of three normal inputs beyond " + std::to_string(z), 3, beyond(z),
          [=](Uniforms u, double /*noise*/) { return std::vector{z - normal(u[0])}; }};
}

ExactProblem exponentials(double sum) {
  return {"20 exponential inputs", 20, gamma_tail(20, sum), [=](Uniforms u, double /*noise*/) {
            return std::vector{std::accumulate(u.begin(), u.end(), sum,
                                               [](double left, double each) { return left + std::log(each); })};
          }};
}

std::vector<ExactProblem> exact_problems() {
  const auto unlike_ways = [](Uniforms u, double /*noise*/) {
    return std::vector{5 - normal(u[0]), 5.2 + normal(u[0]), u[1] - 2e-7,
                       1000 * (std::exp(5.1) - std::exp(normal(u[2])))};
  };
  const auto in_one_margin = [](Uniforms u, double /*noise*/) {
    const double sum = (normal(u[0]) + normal(u[1])) / std::sqrt(2);
    const double difference = (normal(u[0]) - normal(u[1])) / std::sqrt(2);
    return std::vector{std::min(4.8 - std::abs(sum), 4.9 - std::abs(difference))};
  };
  const auto opposite = [](Uniforms u, double /*noise*/) {
    return std::vector{4.5 - std::abs(std::accumulate(u.begin(), u.end(), 0.0,
                                                      [](double sum, double each) { return sum + normal(each); })) /
                                 4};
  };
  const auto noisy = [](Uniforms u, double noise) {
    return std::vector{4.5 - 0.6 * (normal(u[0]) + normal(u[1])) - std::sqrt(0.28) * normal(noise)};
  };
  const auto corner = [](Uniforms u, double /*noise*/) {
    return std::vector{std::accumulate(u.begin(), u.end(), -0.1)};
  };
  // Most failures come out of the blue, and the margin points away from them.
  const auto misleading = [](Uniforms u, double noise) {
    const bool stumbles = (u[1] > 0.9 && noise < 1e-4) || (normal(u[0]) > 3 && noise > 1 - 1e-4);
    return std::vector{stumbles ? -1 : 10 - normal(u[0])};
  };
  return {one_normal(3.719),
          one_normal(5),
          one_normal(5.612),
          exponentials(50),
          exponentials(55),
          {"four unlike ways", 4, beyond(5) + beyond(5.2) + 2e-7 + beyond(5.1), unlike_ways},
          {"four ways in one margin", 2, 2 * beyond(4.8) + 2 * beyond(4.9), in_one_margin},
          {"two opposite ways in 16 inputs", 16, 2 * beyond(4.5), opposite},
          {"noise that has no dimension", 6, beyond(4.5), noisy},
          {"a corner of four uniform inputs", 4, 1e-4 / 24, corner},
          {"sudden failures that the margin points away from", 4, 1e-5 + 1e-4 * beyond(3), misleading}};
}

struct Searched {
  analysis::Study study;
  std::vector<std::int64_t> failed;

  Searched(const ExactProblem& problem, std::uint64_t seed, std::int64_t worlds, int threads = 0) {
    const auto margins = static_cast<int>(problem.margins(std::vector(problem.dimensions, 0.5), 0.5).size());
    const auto simulate = [&](const search::Batch& batch) {
      const std::vector<double> numbers = batch.numbers(batch.first, std::ssize(batch.origins));
      std::vector<double> scores;
      for (std::size_t i = 0; i < batch.origins.size(); ++i) {
        const double noise = kernels::uniform(kernels::mixed(seed << 32U | batch.origins[i].key));
        const std::vector<double> own =
            problem.margins(std::span(numbers).subspan(i * problem.dimensions, problem.dimensions), noise);
        scores.push_back(std::ranges::min(own) < 0 ? 1 : 0);
        if (scores.back() == 1) failed.push_back(batch.first + static_cast<std::int64_t>(i));
        scores.insert(scores.end(), own.begin(), own.end());
      }
      return scores;
    };
    search::Result result = search::search({seed, problem.dimensions, margins, worlds, threads}, simulate);

    study.rows.status.resize(result.origins.size());
    const std::int64_t plain = std::ranges::count(result.levels, 0);
    study.search = {std::move(result), plain, false, std::vector<std::string>(problem.dimensions)};
  }

  [[nodiscard]] analysis::Estimate estimate() const { return analysis::weighted_rate(study, failed).estimate; }
};

/// Prints how the intervals of so many seeds fare, and returns the fraction that cover the truth.
double coverage(const ExactProblem& problem, int seeds, std::int64_t worlds) {
  double covered = 0;
  double by_importance = 0;
  double sudden = 0;
  std::vector<double> factors;
  for (int seed = 0; seed < seeds; ++seed) {
    const Searched searched(problem, seed, worlds);
    const analysis::Interval interval = searched.estimate().interval;
    covered += interval.low <= problem.rate && problem.rate <= interval.high ? 1 : 0;
    by_importance += searched.study.search->is_by_importance ? 1 : 0;
    sudden += searched.study.search->is_sudden ? 1 : 0;
    factors.push_back(interval.high / interval.low);
  }
  std::ranges::sort(factors);
  std::cout << problem.name << ": rate " << problem.rate << ", covered " << covered << " of " << seeds
            << ", median factor " << factors[seeds / 2] << ", largest " << factors.back() << ", by importance "
            << by_importance << ", sudden " << sudden << std::endl;
  return covered / seeds;
}

}  // namespace

TEST_CASE("the intervals of a search cover exact rates") {
  double sum = 0;
  for (const ExactProblem& problem : exact_problems()) sum += coverage(problem, 4, 20'000);
  CHECK(sum / static_cast<double>(exact_problems().size()) >= 0.85);
}

TEST_CASE("the coverage of a search, in full", "[.coverage]") {
  const std::int64_t worlds = GENERATE(20'000, 200'000);
  for (const ExactProblem& problem : exact_problems()) CHECK(coverage(problem, 100, worlds) >= 0.88);
}

TEST_CASE("a search keeps to its budget, and does not depend on the threads") {
  const Searched one(one_normal(5), 1, 30'000, 1);
  const Searched three(one_normal(5), 1, 30'000, 3);
  CHECK(one.study.rows.worlds() <= 30'000);
  CHECK(one.study.search->weights == three.study.search->weights);
  CHECK(one.estimate().interval.high < 4 * one.estimate().interval.low);
}

TEST_CASE("separate ways to fail are told apart, and one is not split") {
  const auto ways_of = [](const ExactProblem& problem) {
    const Searched searched(problem, 2, 100'000);
    return analysis::ways_to_fail(searched.study, searched.failed);
  };
  CHECK(ways_of(one_normal(5)).size() == 1);
  const ExactProblem unlike = exact_problems().at(5);
  const std::vector<analysis::Way> ways = ways_of(unlike);
  REQUIRE(ways.size() == 4);
  CHECK(std::abs(ways.front().share - beyond(5) / unlike.rate) < 0.05);
  CHECK(std::abs(ways.front().causes.at(0).deviations - 5.2) < 0.1);
}

}  // namespace droves::test
