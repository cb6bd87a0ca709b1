#pragma once

#include <Eigen/Geometry>
#include <algorithm>

#include "kernels/core/rotation.hpp"

// From the description's types to those of the kernels.
namespace droves::model {

/// Infinity becomes `boundless`.
template <class Real>
Real to_real(double value) {
  return static_cast<Real>(std::clamp(value, -kernels::boundless<double>, kernels::boundless<double>));
}

template <class Real>
kernels::Vec3<Real> to_vector(const Eigen::Vector3d& p) {
  return {to_real<Real>(p.x()), to_real<Real>(p.y()), to_real<Real>(p.z())};
}

template <class Real>
kernels::Quat<Real> to_quaternion(const Eigen::Quaterniond& q) {
  return {to_vector<Real>(q.vec()), to_real<Real>(q.w())};
}

template <class Real>
kernels::Pose<Real> to_pose(const Eigen::Isometry3d& X) {
  return {to_quaternion<Real>(Eigen::Quaterniond(X.linear()).normalized()), to_vector<Real>(X.translation())};
}

}  // namespace droves::model
