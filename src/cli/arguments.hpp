#pragma once

#include "cli/program.hpp"

namespace droves::cli {

/// Carries out the command that the arguments name, or prints the help or the version. Bad usage throws InputError.
void dispatch(const Program& program);

}  // namespace droves::cli
