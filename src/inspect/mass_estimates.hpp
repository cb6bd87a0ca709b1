#pragma once

#include <filesystem>
#include <string>

#include "droves/inspect.hpp"
#include "inspect/load.hpp"

namespace droves::inspection {

/// As `load_robot`, but if the file lacks inertias that the robot cannot do without, it estimates them.
Loaded load_with_estimates(const std::filesystem::path& urdf, const ModelOptions& options);

}  // namespace droves::inspection
