#pragma once

#include <filesystem>
#include <string>

#include "scene/mesh/polytope.hpp"

namespace droves::scene {

/// The corners of a mesh's triangles, three by three, placed as below.
Points read_triangles(const std::filesystem::path& file, const std::string& subject);

/// The distinct vertices of an STL, OBJ or DAE file, placed by its nodes and scaled by its unit. Never empty.
/// Messages start with `subject`.
Points read_mesh(const std::filesystem::path& file, const std::string& subject);

}  // namespace droves::scene
