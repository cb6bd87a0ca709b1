#pragma once

#include <string>
#include <vector>

#include "droves/config.hpp"

namespace droves::study {

/// The one of those overrides that a config needs before it is loaded at all.
inline constexpr const char* format_1_meshes = "meshes=hull";

/// The overrides that give the config of a study of format 1 the defaults that it had then.
std::vector<std::string> format_1_defaults(const Config& config, std::int64_t world);

}  // namespace droves::study
