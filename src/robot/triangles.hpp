#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "kernels/core/triangle_mesh.hpp"

namespace droves::scene {

/// A fixed mesh that collides as its triangles, with the mesh's scale applied.
struct Triangles {
  Eigen::AlignedBox3d bounds;                           ///< in its shape's frame
  std::vector<kernels::MeshTriangle<float>> triangles;  ///< from the middle of the bounds
  std::vector<kernels::MeshNode<float>> nodes;
};

}  // namespace droves::scene
