#pragma once

#include <chrono>

namespace droves {

/// Wall time since its construction.
class Stopwatch {
 public:
  Stopwatch() = default;
  /// A watch that has already run for `seconds`.
  explicit Stopwatch(double seconds) : head_start_(seconds) {}

  [[nodiscard]] double seconds() const {
    return head_start_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double head_start_ = 0;
};

}  // namespace droves
