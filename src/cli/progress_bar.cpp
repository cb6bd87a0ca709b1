#include "cli/progress_bar.hpp"

#include <unistd.h>

#include <cmath>
#include <iostream>
#include <string>

namespace droves::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(bool wanted) : visible_(wanted && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() const {
  if (visible_) std::cerr << erase_line;
}

void ProgressBar::show(double share) {
  constexpr double seconds_between = 0.05;
  constexpr int width = 30;
  if (!visible_ || share <= 0 || watch_.seconds() < last_shown_ + seconds_between) return;
  last_shown_ = watch_.seconds();
  std::string bar(static_cast<std::size_t>(width * share), '#');
  bar.resize(width, '.');
  const std::string left = std::to_string(std::llround(last_shown_ * (1 - share) / share)) + " s left ";
  // One write, so that the line does not flicker.
  std::cerr << erase_line + ('[' + bar + "] " + std::to_string(static_cast<int>(100 * share)) + "%, " +
                             (share < 1 ? left : "writing "));
}

}  // namespace droves::cli
