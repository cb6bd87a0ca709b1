#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace droves::rollout {

/// Statistics of a stream of numbers. A figure that needs more numbers than were added is NaN.
class Statistics {
 public:
  /// Welford's update, which keeps its digits when the spread is small beside the mean.
  void add(double value) {
    ++count_;
    const double deviation = value - mean_;
    mean_ += deviation / static_cast<double>(count_);
    squared_deviations_ += deviation * (value - mean_);
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  [[nodiscard]] double mean() const { return count_ > 0 ? mean_ : undefined; }
  [[nodiscard]] double min() const { return count_ > 0 ? min_ : undefined; }
  [[nodiscard]] double max() const { return count_ > 0 ? max_ : undefined; }
  /// Of a sample: divides by n - 1.
  [[nodiscard]] double standard_deviation() const {
    return count_ > 1 ? std::sqrt(squared_deviations_ / static_cast<double>(count_ - 1)) : undefined;
  }

 private:
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  std::int64_t count_ = 0;
  double mean_ = 0;
  double squared_deviations_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

}  // namespace droves::rollout
