#include "cli/notes.hpp"

#include <algorithm>
#include <iostream>

#include "droves/simulator.hpp"

namespace droves::cli {

void note_warning(const std::string& warning) { std::cerr << "warning: " + warning + '\n'; }

void note_warnings(const std::vector<std::string>& warnings) { std::ranges::for_each(warnings, note_warning); }

void note_device(const std::string& taken, const std::string& asked) {
  // Asking would take memory on GPU 0, which may be another task's.
  const auto reason = asked == "auto" && taken.starts_with("cpu") ? why_no_gpu() : std::nullopt;
  std::cerr << "device: " + taken + (reason ? "; no GPU: " + *reason : "") + '\n';
}

}  // namespace droves::cli
