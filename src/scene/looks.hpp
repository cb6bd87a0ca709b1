#pragma once

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "kernels/core/triangle_mesh.hpp"

namespace droves::scene {

/// Triangles that only rays meet.
struct SeenMesh {
  std::vector<kernels::MeshNode<float>> nodes;
  std::vector<kernels::MeshTriangle<float>> triangles;
  std::vector<kernels::Vec3<float>> normals;  ///< (triangles, 3) at the corners; empty if it is faceted
};

/// A visual mesh, in its link's frame and for a scale of 1.
struct Look {
  std::shared_ptr<const SeenMesh> mesh;
  Eigen::Vector3d colour;
  int variant = -1;  ///< of the object that has it, or -1 for all
};

/// What cameras show of a link, from the robots' files and before the config's `color`.
struct LinkLooks {
  Eigen::Vector3d colour = Eigen::Vector3d::Zero();  ///< of its collision shapes
  bool shows_shapes = true;                          ///< those stand for its visuals too
  std::vector<Look> visuals{};
};

/// For each link, counted through all the trees and with the hidden ones.
using Looks = std::vector<LinkLooks>;

}  // namespace droves::scene
