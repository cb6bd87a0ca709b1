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
  /// Of the mesh's triangles, three by three, if the robot's file holds them. `mesh` is then only a name.
  std::shared_ptr<const std::vector<Eigen::Vector3d>> corners{};
  bool is_surface = false;  ///< the mesh is no solid, but ground such as a height field
};

using ShapeSources = std::vector<ShapeSource>;

/// What a file that describes a whole scene says beside one robot.
struct FileScene {
  struct Root {
    std::string name;
    bool has_joints = false;
  };

  double timestep = 0;  ///< [s]
  Eigen::Vector3d gravity;
  bool has_keyframes = false;
  std::optional<Geom> floor{};  ///< the plane z = 0
  std::vector<Root> trees{};    ///< the robot's first
};

struct RobotDescription {
  /// It has no shapes, and its inertias are not checked yet, as a config may replace both.
  Tree tree;
  std::vector<ShapeSources> shapes;  ///< of each link
  /// The file gives the base a floating joint, so a config cannot fix it. The tree starts at that joint's child.
  bool has_floating_joint = false;
  std::string expanded{};  ///< the text that was read in the place of a file of macros
  std::optional<FileScene> scene{};
};

}  // namespace droves::scene
