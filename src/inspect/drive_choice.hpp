#pragma once

#include <optional>
#include <vector>

#include "inspect/posture.hpp"

namespace droves::inspection {

/// Units are those of a revolute joint; read m and N for a prismatic one.
struct DriveChoice {
  double kp = 0;        ///< [N m/rad]
  double kd = 0;        ///< [N m s/rad]
  double armature = 0;  ///< [kg m^2]
};

using Drives = std::vector<std::optional<DriveChoice>>;

/// An entry for each joint. Mimic followers and the parts of a planar or floating joint get no drive, nor do
/// the servos and the passive joints of an MJCF.
/// `feet` are the bodies that carry a floating robot; none for a fixed one.
Drives choose_drives(const scene::Tree& robot, const Posture& posture, const std::vector<int>& feet, double timestep);

/// How far random targets stray from the starting pose [rad or m].
double choose_control_scale(const scene::Tree& robot, const Drives& drives, const std::vector<int>& feet);

}  // namespace droves::inspection
