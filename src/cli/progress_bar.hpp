#pragma once

#include "base/stopwatch.hpp"

namespace droves::cli {

/// One line on standard error that is redrawn in place and erased at the end. It draws only on a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `share` is from 0 to 1.
  void show(double share);
  void erase() const;

 private:
  bool visible_;
  Stopwatch watch_;
  double last_shown_ = 0;  ///< [s]
};

}  // namespace droves::cli
