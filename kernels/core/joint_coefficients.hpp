#pragma once

namespace droves::kernels {

/// The numbers of a joint that the step uses just as they are given or drawn. The description of a robot, the model's
/// parameters and the step's tables all derive from this. Units are those of a revolute joint.
///
/// To add one, give it a member here and a row in `src/scene/properties.cpp`, and run `update_schema`.
template <class Number>
struct JointCoefficients {
  Number kp;              ///< [N m/rad]
  Number kd;              ///< [N m s/rad]
  Number effort;          ///< [N m]
  Number velocity_limit;  ///< [rad/s]
  Number lower;           ///< [rad]
  Number upper;           ///< [rad]
  Number armature;        ///< [kg m^2]
  Number damping;         ///< [N m s/rad]
  Number friction;        ///< [N m]
  Number stiffness;       ///< of a passive spring [N m/rad]
  Number spring_rest;     ///< [rad]
};

}  // namespace droves::kernels
