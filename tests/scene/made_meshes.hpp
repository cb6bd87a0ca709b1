#pragma once

#include <string>

#include "formats/mesh/polytope.hpp"
#include "robot/tree.hpp"

namespace droves::test {

// One tetrahedron in each format, with corners at the origin and at 0.5, 1 and 1.5 along x, y and z.
std::string wedge_obj();
std::string wedge_text_stl();
std::string wedge_binary_stl(const std::string& header = "solid wedge");
/// `asset` stands in <asset>, and `nodes` in the scene; they place the geometry "#wedge".
std::string wedge_dae(const std::string& asset = "",
                      const std::string& nodes = "<node><instance_geometry url='#wedge'/></node>");

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part);

/// The corners of the bounding box, low then high, and then the volume.
std::vector<double> measures_of(const scene::Shape& shape);
/// Checks that a hull is closed, and that its faces are flat, convex and turned outwards, with every vertex behind
/// them.
void check_is_sound(const scene::Hull& hull);

}  // namespace droves::test
