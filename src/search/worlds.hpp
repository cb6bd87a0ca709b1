#pragma once

#include <cmath>
#include <limits>

#include "backend/threads.hpp"
#include "search/search.hpp"

namespace droves::search {

/// What the worlds weigh in one estimate, in their order.
using Weights = std::vector<std::pair<std::uint32_t, double>>;

/// The worlds that a search has simulated so far.
class Worlds {
 public:
  Worlds(const Problem& problem, const Simulate& simulate)
      : problem(problem), result{{problem.seed, problem.dimensions}}, simulate_(simulate) {}

  const Problem& problem;
  Result result;

  [[nodiscard]] std::int64_t count() const { return std::ssize(result.origins); }
  [[nodiscard]] bool has_failed(std::uint32_t world) const {
    return scores_[std::size_t{world} * (1 + problem.margins)] == 1;
  }
  [[nodiscard]] double margin(std::uint32_t world, int m) const {
    const double value = scores_[std::size_t{world} * (1 + problem.margins) + 1 + m];
    return std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
  }

  template <class Work>
  void for_each(std::int64_t count, Work work) const {
    const int threads = backend::thread_count(problem.threads);
    backend::share_among_threads(threads, count, static_cast<int>(count / threads / 8 + 1),
                                 [&](std::int64_t i, int /*thread*/) { work(i); });
  }

  /// Simulates new worlds. `point_at(i)` is that of `origins[i]`.
  void add(const std::vector<Origin>& origins, int level,
           const std::function<std::vector<double>(std::int64_t)>& point_at);
  /// The same for worlds without a parent, of the density with this number, or plain ones for 0. Once the failures are
  /// sudden, every other one is plain.
  void draw(std::int64_t count, int level, std::uint32_t density);

 private:
  const Simulate& simulate_;
  std::vector<double> scores_;
};

}  // namespace droves::search
