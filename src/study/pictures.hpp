#pragma once

#include "analysis/analysis.hpp"
#include "droves/config.hpp"

namespace droves::study {

/// Lets the report show worlds as they ended, drawn as their collision shapes. The study must not move afterwards.
void add_pictures(analysis::Study& study, const Config& config);

}  // namespace droves::study
