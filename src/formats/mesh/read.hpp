#pragma once

#include <filesystem>
#include <string>

#include "formats/mesh/polytope.hpp"

namespace droves::scene {

/// The corners of the triangles of an STL, OBJ or DAE file, three by three, placed by its nodes and scaled by its unit.
/// Never empty. Messages start with `subject`.
Points read_triangles(const std::filesystem::path& file, const std::string& subject);

}  // namespace droves::scene
