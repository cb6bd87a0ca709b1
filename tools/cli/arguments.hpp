#pragma once

#include "rollout/stopwatch.hpp"

namespace droves::cli {

/// Carries out the command that the arguments name, or prints the help or the version. Bad usage throws InputError.
void dispatch(int argc, const char* const* argv, const rollout::Stopwatch& since_process_start);

}  // namespace droves::cli
