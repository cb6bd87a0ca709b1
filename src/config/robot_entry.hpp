#pragma once

#include "config/shapes.hpp"
#include "formats/robot_file.hpp"

namespace droves::scene {

/// The file that an entry of `robots` names, or one of `objects` with `mjcf`, and the keys on how to read it.
RobotFile robot_file_of(const Value& entry, const Assets& assets);

}  // namespace droves::scene
