#pragma once

#include <string>
#include <vector>

#include "base/messages.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// Refuses a rigid body, that is a link with all that is welded to it, that has a negative principal moment. Warns of
/// links with moments that no real body has. `places` says where each link's inertia was given.
void check_inertia_tensors(const Tree& robot, const std::vector<std::string>& places, Warnings& warnings);

/// Refuses a robot whose mass matrix is singular in its starting pose, and names the joints and links at fault.
void check_motions_have_inertia(const Tree& robot);

}  // namespace droves::scene
