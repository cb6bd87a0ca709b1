#pragma once

#include "formats/robot_file.hpp"

namespace droves::scene {

/// The URDF that the xacro package makes of a file. `$(find NAME)` finds a package as `package://NAME` does.
std::string expand_xacro(const RobotFile& file);

}  // namespace droves::scene
