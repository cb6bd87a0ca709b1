#pragma once

#include <vector>

#include "robot/tree.hpp"

// Joints with several degrees of freedom, as chains of joints with one. A part is named after the whole and the axis
// of the joint's frame that it slides along (`_x`) or turns about (`_rx`), and has the whole's other settings.
namespace droves::scene {

/// Two slides across the joint's axis, then a turn about it.
std::vector<Joint> planar_parts(const Joint& whole);
/// Slides along x, y and z, then turns about x, the new y and the new z.
std::vector<Joint> floating_parts(const Joint& whole);

}  // namespace droves::scene
