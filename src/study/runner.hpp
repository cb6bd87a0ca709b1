#pragma once

#include "study/ranks.hpp"
#include "study/run.hpp"

namespace droves::study {

/// This rank's part in a loaded study. All ranks call it.
Outcome run_loaded(const RunSettings& settings, const Hooks& hooks, const Ranks& ranks, Loaded loaded);

}  // namespace droves::study
