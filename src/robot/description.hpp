#pragma once

#include <string>
#include <vector>

#include "robot/tree.hpp"

// What the reader of a robot's file hands on, whatever the file's format.
namespace droves::scene {

/// A collision shape as a file gives it. A mesh is not opened until it is certain to be used.
struct ShapeSource {
  Shape shape;
  std::string mesh{};  ///< the path or address, for a hull
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
  std::string place{};
  std::string fault{};  ///< the message with which the mesh is refused, if it is used
};

using ShapeSources = std::vector<ShapeSource>;

struct RobotDescription {
  /// It has no shapes, and its inertias are not checked yet, as a config may replace both.
  Tree tree;
  std::vector<ShapeSources> shapes;  ///< of each link
  /// The file gives the base a floating joint, so a config cannot fix it. The tree starts at that joint's child.
  bool has_floating_joint = false;
};

}  // namespace droves::scene
