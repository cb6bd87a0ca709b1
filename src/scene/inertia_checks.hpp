#pragma once

#include <string_view>

#include "scene/text/messages.hpp"
#include "scene/tree.hpp"

namespace droves::scene {

/// Refuses a negative principal moment, and warns of moments that no solid body has. `place` is where they were given.
void check_link_inertia(const Link& link, std::string_view place, Warnings& warnings);

/// Refuses a robot whose mass matrix is singular in its starting pose, and names the joints and links at fault.
void check_motions_have_inertia(const Tree& robot);

}  // namespace droves::scene
