#pragma once

#include <vector>

#include "robot/tree.hpp"

// Joint positions to start from. They leave some room to both limits, and have few digits.
namespace droves::inspection {

/// Each joint as near to 0 as it may be.
std::vector<double> pose_near_zero(const scene::Tree& robot);

/// The same, but if the `feet` are then well off the centre of mass, the legs bend to bring them under it. That happens
/// where limits keep a knee from being straight.
std::vector<double> standing_pose(const scene::Tree& robot, const std::vector<int>& feet);

}  // namespace droves::inspection
