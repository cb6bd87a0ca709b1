#pragma once

#include <cstdint>

#include "rollout/stopwatch.hpp"

namespace droves::cli {

/// One line on standard error that is redrawn in place and erased at the end. It draws only on a terminal.
class ProgressBar {
 public:
  ProgressBar(std::int64_t total, bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::int64_t done) const;

 private:
  std::int64_t total_;
  bool visible_;
  rollout::Stopwatch watch_;
};

}  // namespace droves::cli
