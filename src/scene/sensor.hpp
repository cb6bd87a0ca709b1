#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "scene/camera.hpp"

namespace droves::scene {

using kernels::SensorKind;

/// A ray, or a point of a height scan, in the sensor's frame.
struct SensorRay {
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();       ///< [m]
  Eigen::Vector3d direction = -Eigen::Vector3d::UnitZ();  ///< unit
};

/// Standard deviations of what is added to one column of a reading, in that column's unit.
struct SensorError {
  double noise = 0;  ///< drawn for each step
  double bias = 0;   ///< drawn for each episode
};

/// Links and joints are counted through all the trees of the scene, hidden links included.
struct Sensor {
  static constexpr int ground = -1;

  std::string name;
  SensorKind kind = SensorKind::imu;
  std::vector<std::int64_t> shape{};   ///< of one world's reading
  std::vector<SensorError> columns{};  ///< of the numbers that each link, joint, ray or contact gives
  double delay = 0;                    ///< rounded to whole steps [s]

  std::vector<int> links{};  ///< those that it watches, or the one that carries it
  std::vector<int> joints{};
  std::vector<int> against{};  ///< links, or `ground`; empty if the other side of a contact does not matter
  Eigen::Isometry3d X_LS = Eigen::Isometry3d::Identity();  ///< the sensor's frame S in its link
  std::vector<SensorRay> rays{};
  bool link_axes = false;  ///< of a velocity; otherwise the world's
  double range = 10;       ///< of rays, or of a camera [m]
  double threshold = 0;    ///< a link is in the air unless it is pressed harder than this [N]
  Camera camera{};

  [[nodiscard]] bool is_camera() const { return kind == SensorKind::camera; }
  /// The numbers in one world's reading.
  [[nodiscard]] std::int64_t width() const {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
};

}  // namespace droves::scene
