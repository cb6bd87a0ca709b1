#pragma once

#include <nlohmann/json.hpp>

#include "formats/robot_file.hpp"

namespace droves::scene {

/// Refuses the features that a compiled model lists as `unsupported`, unless the config goes `without` them.
void check_features(const nlohmann::json& unsupported, const RobotFile& file);

}  // namespace droves::scene
