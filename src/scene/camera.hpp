#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "kernels/core/choices.hpp"

namespace droves::scene {

using kernels::ImageKind;

/// What a sensor has beyond the others if it is a camera. It looks along x of its frame, with z up.
struct Camera {
  int width = 64, height = 48;
  ImageKind output = ImageKind::depth;
  Eigen::Vector3d position = Eigen::Vector3d::Zero();               ///< in its link, or in the world [m]
  Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();  ///< there, before the turn
  double roll = 0, pitch = 0, yaw = 0;                              ///< about its own axes; yaw comes first [rad]
  double fov = 1;                                                   ///< between the left edge and the right [rad]
  int period = 1;                                                   ///< between two images [steps]
  double min_range = 0;                                             ///< [m]
  double noise_growth = 0;                                          ///< [1/m]
  double holes = 0;
  bool sees_visuals = false;
  bool shadows = false;
  bool antialias = false;
  std::vector<int> hidden{};  ///< links that it does not see
};

struct Light {
  Eigen::Vector3d direction{-0.55, 0.05, -0.83};  ///< in which it travels
  double intensity = 0.55;
  double ambient = 0.55;
  Eigen::Vector3d sky{0.80, 0.86, 0.93};  ///< the colour where nothing is hit
};

}  // namespace droves::scene
