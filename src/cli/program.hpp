#pragma once

#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "simulator/plugins.hpp"

namespace droves::cli {

/// The process that the command line runs in: the executable, or Python.
struct Program {
  std::vector<std::string> words;  ///< that start another like it
  std::vector<std::string> arguments;
  Plugins plugins{};  ///< Python's; without them, the process becomes Python when it needs that
  Stopwatch since_start{};
};

/// Carries out the command that the arguments name, says what went wrong if anything did, and returns the exit code.
int execute(const Program& program);

}  // namespace droves::cli
