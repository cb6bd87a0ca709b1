#pragma once

#include <vector>

#include "kernels/core/triangle_mesh.hpp"

namespace droves::scene {

/// Boxes around triangles.
struct Hierarchy {
  std::vector<kernels::MeshNode<float>> nodes;
  std::vector<int> order;  ///< for each leaf's number, the triangle that it holds
};

enum class Split {
  by_count,  ///< into halves, which is the quickest to build
  by_area    ///< so that a ray is least likely to enter a box with many triangles
};

/// There must be a triangle.
Hierarchy hierarchy_of(const std::vector<kernels::MeshTriangle<float>>& triangles, Split split);

}  // namespace droves::scene
