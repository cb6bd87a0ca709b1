#pragma once

#include "kernels/core/rotation.hpp"

namespace droves::kernels {

/// Turns by roll, pitch and yaw about the fixed x, y and z axes, in that order, as URDF does.
template <class Real>
DROVES_INLINE Quat<Real> from_roll_pitch_yaw(Vec3<Real> angles) {
  const SinCos<Real> roll = sin_cos(angles.x / 2);
  const SinCos<Real> pitch = sin_cos(angles.y / 2);
  const SinCos<Real> yaw = sin_cos(angles.z / 2);
  return Quat<Real>{{0, 0, yaw.sin}, yaw.cos} * Quat<Real>{{0, pitch.sin, 0}, pitch.cos} *
         Quat<Real>{{roll.sin, 0, 0}, roll.cos};
}

/// The turn about z that gives the x axis the heading that it has after a rotation.
template <class Real>
DROVES_INLINE Quat<Real> yaw_of(Quat<Real> rotation) {
  const Vec3<Real> ahead = rotate(rotation, Vec3<Real>{1, 0, 0});
  const Real level = sqrt(ahead.x * ahead.x + ahead.y * ahead.y) + Real(1e-12);
  // Both are multiples of (sin, cos) of half the angle, and each cancels on one side.
  return normalized(ahead.x >= 0 ? Quat<Real>{{0, 0, ahead.y}, level + ahead.x}
                                 : Quat<Real>{{0, 0, level - ahead.x}, ahead.y});
}

}  // namespace droves::kernels
