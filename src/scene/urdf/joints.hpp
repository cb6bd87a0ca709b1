#pragma once

#include <string>
#include <vector>

#include "scene/text/messages.hpp"
#include "scene/urdf/outline.hpp"

namespace droves::scene {

/// Refuses joints whose type, axis or limits cannot be used, and warns of doubtful limits.
void check_joints(const std::vector<OutlineEntry>& outline, const std::string& file, Warnings& warnings);

}  // namespace droves::scene
