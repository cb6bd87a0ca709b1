#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/messages.hpp"
#include "formats/mesh/polytope.hpp"

namespace droves::scene {

/// Of a file that holds the convex parts of one mesh. Its name is a hash of the triangles.
inline constexpr std::string_view parts_extension = ".parts";

/// The vertices of convex parts that together are nearly the mesh. They are read from `folder`, if that is given and
/// has them, or from the user's cache. Failing that, CoACD cuts the mesh, and the cache gets the result.
std::vector<Points> cut_into_parts(const Points& corners, const std::string& name, const std::filesystem::path& folder,
                                   const std::string& subject, Warnings& warnings);

}  // namespace droves::scene
