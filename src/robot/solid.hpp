#pragma once

#include <vector>

#include "robot/tree.hpp"

namespace droves::scene {

/// Shapes filled evenly, in their link's frame. Where they overlap, each counts.
struct Solid {
  double volume = 0;                                           ///< [m^3]
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();            ///< of mass [m]
  Eigen::Matrix3d inertia_per_mass = Eigen::Matrix3d::Zero();  ///< about the centre [m^2]
};

Solid solid_of(const std::vector<Shape>& shapes);

}  // namespace droves::scene
