#pragma once

#include "formats/mesh/polytope.hpp"
#include "robot/triangles.hpp"

namespace droves::scene {

/// From corners, three by three. Triangles without an area are left out, so there may be none.
Triangles triangles_of(const Points& corners);

}  // namespace droves::scene
