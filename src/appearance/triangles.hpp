#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "droves/appearance.hpp"
#include "robot/tree.hpp"

// Shapes and mesh files as triangles.
namespace droves::appearance {

using Colour = std::array<float, 4>;

/// A shape's surface, in its own frame S.
Mesh surface_of(const scene::Shape& shape);
/// From the corners of triangles, three by three.
Mesh surface_of(const std::vector<Eigen::Vector3d>& corners);
/// Makes one vertex of all that are at the same place.
Mesh welded(const Mesh& mesh);

/// Places a surface in a link, as a part of the mesh that has its colour and shading. `X_LS` may stretch and mirror.
void add_surface(const Mesh& surface, const Eigen::Affine3d& X_LS, const Colour& colour, std::vector<Mesh>& meshes);

}  // namespace droves::appearance
