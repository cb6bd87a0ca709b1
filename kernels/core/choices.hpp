#pragma once

// Choices of the config that reach the kernels as they are.
namespace droves::kernels {

/// `automatic` is Gauss-Seidel and then ADMM, each for as long as the world's residual asks.
enum class Solver { automatic, pgs, admm };

enum class FrictionCombine { min, max, average, multiply };

enum class SensorKind : int {
  imu,
  joint_position,
  joint_velocity,
  joint_torque,
  link_velocity,
  height_scan,
  rays,
  contact_force,
  air_time,
  contact_list,
  camera,
};

enum class ImageKind : int { depth, segmentation, color };

}  // namespace droves::kernels
