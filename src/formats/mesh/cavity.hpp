#pragma once

#include "formats/mesh/polytope.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// The share of a hull's volume that lies outside its mesh, estimated to within about 0.05. `corners` are those of the
/// mesh's triangles, three by three. Holes and flipped triangles in a solid do not make it count as hollow.
double share_of_open_air(const Hull& hull, const Points& corners);

}  // namespace droves::scene
