#pragma once

#include <vector>

#include "robot/tree.hpp"

namespace droves::inspection {

/// A link with all that is welded to it. W has the world's axes, and its origin at that of the root link.
struct Body {
  int parent = -1;  ///< index in Posture::bodies; -1 for the root
  int joint = -1;   ///< index in Tree::joints; -1 for the root
  bool is_leaf = true;
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();   ///< of its joint, in W [m]
  Eigen::Vector3d axis = Eigen::Vector3d::Zero();     ///< of its joint, in W
  double mass = 0;                                    ///< [kg]
  Eigen::Vector3d com = Eigen::Vector3d::Zero();      ///< in W [m]
  Eigen::Matrix3d inertia = Eigen::Matrix3d::Zero();  ///< about `com`, in W's axes [kg m^2]
  std::vector<Eigen::AlignedBox3d> shapes;            ///< a box around each [m]
  Eigen::AlignedBox3d bounds;  ///< around all shapes, or if it has none, around its links' origins [m]
};

/// A robot at given joint positions.
struct Posture {
  std::vector<double> positions;  ///< of the joints
  std::vector<Body> bodies;       ///< parents first
  double mass = 0;                ///< [kg]
  Eigen::Vector3d com = Eigen::Vector3d::Zero();
  Eigen::AlignedBox3d bounds;
};

/// The positions of mimic followers are replaced by those that their leaders give them.
Posture make_posture(const scene::Tree& robot, std::vector<double> positions);

}  // namespace droves::inspection
