#pragma once

#include "kernels/core/vector.hpp"

namespace droves::kernels {

/// A quaternion, stored as x y z w.
template <class Real>
struct Quat {
  Vec3<Real> xyz;
  Real w;

  friend DROVES_INLINE Quat operator*(Quat a, Quat b) {
    return {add_cross(b.xyz * a.w + a.xyz * b.w, a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz)};
  }
  friend DROVES_INLINE Quat operator*(Quat a, Real s) { return {a.xyz * s, a.w * s}; }
  friend DROVES_INLINE Quat operator+(Quat a, Quat b) { return {a.xyz + b.xyz, a.w + b.w}; }
  friend DROVES_INLINE Quat operator-(Quat a, Quat b) { return {a.xyz - b.xyz, a.w - b.w}; }
  friend DROVES_INLINE Real squared_norm(Quat a) { return dot(a.xyz, a.xyz) + a.w * a.w; }
  friend DROVES_INLINE Quat normalized(Quat a) { return a * inverse_sqrt(squared_norm(a)); }
  friend DROVES_INLINE Quat conjugate(Quat a) { return {-a.xyz, a.w}; }

  static DROVES_INLINE Quat load(const Real* from) { return {Vec3<Real>::load(from), from[3]}; }
  DROVES_INLINE void store(Real* to) const {
    xyz.store(to);
    to[3] = w;
  }
};

template <class Real>
DROVES_INLINE Vec3<Real> rotate(Quat<Real> q, Vec3<Real> p) {
  const Vec3<Real> t = cross(q.xyz, p) * 2;
  return add_cross(p + t * q.w, q.xyz, t);
}

/// rotate(q, p) - p, to full precision however small the turn is.
template <class Real>
DROVES_INLINE Vec3<Real> displacement(Quat<Real> q, Vec3<Real> p) {
  const Vec3<Real> t = cross(q.xyz, p) * 2;
  return add_cross(t * q.w, q.xyz, t);
}

template <class Real>
DROVES_INLINE Mat3<Real> matrix(Quat<Real> q) {
  const auto [x, y, z] = q.xyz;
  const auto [x2, y2, z2] = q.xyz * 2;
  return {{1 - y * y2 - z * z2, x * y2 - q.w * z2, x * z2 + q.w * y2},
          {x * y2 + q.w * z2, 1 - x * x2 - z * z2, y * z2 - q.w * x2},
          {x * z2 - q.w * y2, y * z2 + q.w * x2, 1 - x * x2 - y * y2}};
}

/// The rotation about `turn` by its length.
template <class Real>
DROVES_INLINE Quat<Real> exponential(Vec3<Real> turn) {
  const Real angle = larger(norm(turn), Real(1e-12));
  const SinCos<Real> half = sin_cos(angle / 2);
  return {turn * (half.sin / angle), half.cos};
}

/// The inverse of `exponential`. The quaternion may have any length.
template <class Real>
DROVES_INLINE Vec3<Real> logarithm(Quat<Real> q) {
  const Real sine = larger(norm(q.xyz), Real(1e-12));
  return q.xyz * (2 * atan2(sine, q.w) / sine);
}

/// X_AB: the axes and the origin of B, in A.
template <class Real>
struct Pose {
  Quat<Real> rotation;
  Vec3<Real> position;

  DROVES_INLINE Vec3<Real> operator*(Vec3<Real> p) const { return position + rotate(rotation, p); }
  DROVES_INLINE Pose operator*(const Pose& X_BC) const { return {rotation * X_BC.rotation, *this * X_BC.position}; }
};

}  // namespace droves::kernels
