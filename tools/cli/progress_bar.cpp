#include "tools/cli/progress_bar.hpp"

#include <unistd.h>

#include <cmath>
#include <iostream>
#include <string>

namespace droves::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(std::int64_t total, bool wanted)
    : total_(total), visible_(wanted && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (visible_) std::cerr << erase_line;
}

void ProgressBar::show(std::int64_t done) const {
  if (!visible_ || done == 0) return;
  constexpr std::int64_t width = 30;
  const double seconds_left = watch_.seconds() * static_cast<double>(total_ - done) / static_cast<double>(done);
  std::string bar(width * done / total_, '#');
  bar.resize(width, '.');
  // One write, so that the line does not flicker.
  std::cerr << erase_line + ('[' + bar + "] " + std::to_string(100 * done / total_) + "%, " +
                             std::to_string(std::llround(seconds_left)) + " s left ");
}

}  // namespace droves::cli
