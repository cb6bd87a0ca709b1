#pragma once

#include <vector>

#include "config/patterns.hpp"

// The checks of `delay` and `stall_torque`, which depend on other numbers.
namespace droves::scene {

/// The delays that a world's buffer of commands can hold.
Range delay_range(double timestep);

/// For a robot whose joints were read from `entry` and from these `matches` of its patterns.
void check_motors(const Value& entry, const std::vector<Match>& matches, const Tree& robot, double timestep);
/// For a scene whose draws are complete.
void check_drawn_motors(const Value& randomize, const Scene& scene);

}  // namespace droves::scene
