#pragma once

#include <vector>

#include "scene/text/messages.hpp"
#include "scene/tree.hpp"
#include "scene/urdf/outline.hpp"

namespace droves::scene {

/// Ties each joint with a <mimic> to the first leader of its chain, drops the followers' limits that contradict this,
/// and starts every leader where its followers are within their limits.
void read_mimics(const std::vector<OutlineEntry>& outline, Tree& tree, Warnings& warnings);

/// Puts the followers where their leaders' starting positions demand.
void place_followers(Tree& tree);

}  // namespace droves::scene
