#pragma once

#include "kernels/core/scalar.hpp"

namespace droves::kernels {

template <class Real>
struct Vec3 {
  Real x, y, z;

  friend DROVES_INLINE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend DROVES_INLINE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend DROVES_INLINE Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend DROVES_INLINE Vec3 operator*(Vec3 a, Real s) { return {a.x * s, a.y * s, a.z * s}; }
  /// Part by part.
  friend DROVES_INLINE Vec3 scaled(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend DROVES_INLINE Real dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend DROVES_INLINE Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend DROVES_INLINE Real norm(Vec3 a) { return sqrt(dot(a, a)); }
  friend DROVES_INLINE auto within(Vec3 a, Real bound) {
    return all_hold(abs(a.x) <= bound, abs(a.y) <= bound, abs(a.z) <= bound);
  }

  static DROVES_INLINE Vec3 load(const Real* from) { return {from[0], from[1], from[2]}; }
  DROVES_INLINE void store(Real* to) const {
    to[0] = x;
    to[1] = y;
    to[2] = z;
  }
};

/// c + a x b, grouped so that each part is two fused multiply-adds.
template <class Real>
DROVES_INLINE Vec3<Real> add_cross(Vec3<Real> c, Vec3<Real> a, Vec3<Real> b) {
  return {c.x + a.y * b.z - a.z * b.y, c.y + a.z * b.x - a.x * b.z, c.z + a.x * b.y - a.y * b.x};
}

/// A 3x3 matrix, by rows.
template <class Real>
struct Mat3 {
  Vec3<Real> x, y, z;

  DROVES_INLINE Vec3<Real> operator*(Vec3<Real> p) const { return {dot(x, p), dot(y, p), dot(z, p)}; }
  [[nodiscard]] DROVES_INLINE Vec3<Real> transposed_times(Vec3<Real> p) const { return x * p.x + y * p.y + z * p.z; }
};

/// Right-handed axes, as rows, whose first is the unit vector n. For n = z the others are x and y.
/// The formula is that of Duff et al., "Building an Orthonormal Basis, Revisited" (2017).
template <class Real>
DROVES_INLINE Mat3<Real> axes_along(Vec3<Real> n) {
  // The other two jump where the sign does: at a slant, as contacts are often level, upright or upside down.
  const Real sign = choose(n.z < Real(-0.3), Real(-1), Real(1));
  const Real a = -1 / (sign + n.z);
  const Real b = n.x * n.y * a;
  return {n, {1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}};
}

/// A symmetric 3x3 matrix.
template <class Real>
struct Sym3 {
  Real xx, yy, zz, xy, xz, yz;

  DROVES_INLINE Vec3<Real> operator*(Vec3<Real> p) const {
    return {xx * p.x + xy * p.y + xz * p.z, xy * p.x + yy * p.y + yz * p.z, xz * p.x + yz * p.y + zz * p.z};
  }
  DROVES_INLINE Sym3 operator*(Real s) const { return {xx * s, yy * s, zz * s, xy * s, xz * s, yz * s}; }
  DROVES_INLINE Sym3 operator+(Sym3 b) const {
    return {xx + b.xx, yy + b.yy, zz + b.zz, xy + b.xy, xz + b.xz, yz + b.yz};
  }
};

/// S + y y^T.
template <class Real>
DROVES_INLINE Sym3<Real> add_square(const Sym3<Real>& S, Vec3<Real> y) {
  return S + Sym3<Real>{y.x * y.x, y.y * y.y, y.z * y.z, y.x * y.y, y.x * y.z, y.y * y.z};
}

/// R S R^T.
template <class Real>
DROVES_INLINE Sym3<Real> rotate(const Mat3<Real>& R, const Sym3<Real>& S) {
  const Vec3<Real> x = S * R.x;
  const Vec3<Real> y = S * R.y;
  return {dot(R.x, x), dot(R.y, y), dot(R.z, S * R.z), dot(R.y, x), dot(R.z, x), dot(R.z, y)};
}

template <class Real>
DROVES_INLINE Sym3<Real> inverse(Sym3<Real> S) {
  // Scaled first, as the determinant of a tiny inertia would underflow.
  const Real scale = 1 / (S.xx + S.yy + S.zz);
  S = S * scale;
  const Sym3<Real> cofactors{S.yy * S.zz - S.yz * S.yz, S.xx * S.zz - S.xz * S.xz, S.xx * S.yy - S.xy * S.xy,
                             S.xz * S.yz - S.xy * S.zz, S.xy * S.yz - S.xz * S.yy, S.xy * S.xz - S.xx * S.yz};
  return cofactors * (scale / (S.xx * cofactors.xx + S.xy * cofactors.xy + S.xz * cofactors.xz));
}

}  // namespace droves::kernels
