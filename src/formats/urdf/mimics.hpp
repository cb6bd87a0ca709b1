#pragma once

#include <vector>

#include "base/messages.hpp"
#include "formats/urdf/outline.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// Ties each joint with a <mimic> to the first leader of its chain, drops the followers' limits that contradict this,
/// and starts every leader where its followers are within their limits.
void read_mimics(const std::vector<OutlineEntry>& outline, Tree& tree, Warnings& warnings);

}  // namespace droves::scene
