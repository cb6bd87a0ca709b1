#pragma once

#include <string>

#include "base/messages.hpp"
#include "formats/mesh/polytope.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// The convex hull of a mesh's vertices, with as few of them as keep the error within 0.5% of the longest side of
/// their bounding box, and within 1 mm. Messages start with `subject`, which names the mesh and where it is used.
Hull reduced_hull(Points points, const std::string& subject, Warnings& warnings);

}  // namespace droves::scene
