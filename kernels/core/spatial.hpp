#pragma once

#include "kernels/core/vector.hpp"

// Spatial algebra after Featherstone, "Rigid Body Dynamics Algorithms" (2008), with the linear part first, as in `v`.
// Within a tree everything is in world axes about one point, the root's origin, so sums need no transforms.
namespace droves::kernels {

/// A motion (velocity of the point at the origin, angular velocity) or a force (force, torque about the origin).
template <class Real>
struct Spatial {
  Vec3<Real> linear, angular;

  friend DROVES_INLINE Spatial operator+(Spatial a, Spatial b) { return {a.linear + b.linear, a.angular + b.angular}; }
  friend DROVES_INLINE Spatial operator-(Spatial a, Spatial b) { return {a.linear - b.linear, a.angular - b.angular}; }
  friend DROVES_INLINE Spatial operator*(Spatial a, Real s) { return {a.linear * s, a.angular * s}; }
  friend DROVES_INLINE Real dot(Spatial a, Spatial b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }

  /// For unrolled loops, where the choice costs nothing.
  DROVES_INLINE Real& operator[](int i) {
    Vec3<Real>& half = i < 3 ? linear : angular;
    if (i % 3 == 0) return half.x;
    return i % 3 == 1 ? half.y : half.z;
  }

  static DROVES_INLINE Spatial load(const Real* from) { return {Vec3<Real>::load(from), Vec3<Real>::load(from + 3)}; }
  DROVES_INLINE void store(Real* to) const {
    linear.store(to);
    angular.store(to + 3);
  }
};

/// The velocity that the motion V gives to the point at p.
template <class Real>
DROVES_INLINE Vec3<Real> at_point(Spatial<Real> V, Vec3<Real> p) {
  return add_cross(V.linear, V.angular, p);
}

/// A + V x m, for motions.
template <class Real>
DROVES_INLINE Spatial<Real> add_motion_cross(Spatial<Real> A, Spatial<Real> V, Spatial<Real> m) {
  return {add_cross(add_cross(A.linear, V.angular, m.linear), V.linear, m.angular),
          add_cross(A.angular, V.angular, m.angular)};
}

/// F + V x* f, for forces.
template <class Real>
DROVES_INLINE Spatial<Real> add_force_cross(Spatial<Real> F, Spatial<Real> V, Spatial<Real> f) {
  return {add_cross(F.linear, V.angular, f.linear),
          add_cross(add_cross(F.angular, V.angular, f.angular), V.linear, f.linear)};
}

/// The rotational inertia about the origin of a point mass at c.
template <class Real>
DROVES_INLINE Sym3<Real> point_inertia(Real mass, Vec3<Real> c) {
  const Vec3<Real> h = c * mass;
  return {h.y * c.y + h.z * c.z, h.x * c.x + h.z * c.z, h.x * c.x + h.y * c.y, -h.x * c.y, -h.x * c.z, -h.y * c.z};
}

/// A rigid body's inertia about the origin.
template <class Real>
struct RigidInertia {
  Real mass;
  Vec3<Real> moment;  ///< mass times centre of mass
  Sym3<Real> rotational;

  DROVES_INLINE RigidInertia operator+(const RigidInertia& other) const {
    return {mass + other.mass, moment + other.moment, rotational + other.rotational};
  }
  DROVES_INLINE Spatial<Real> operator*(Spatial<Real> V) const {
    return {add_cross(V.linear * mass, V.angular, moment), add_cross(rotational * V.angular, moment, V.linear)};
  }
};

/// A symmetric 6x6 matrix, or a triangular one: the lower triangle, by rows.
template <class Real>
struct Triangle6 {
  static constexpr int size = 21;
  Real packed[size];

  static constexpr DROVES_INLINE int index(int i, int j) { return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i; }
  DROVES_INLINE Real& operator()(int i, int j) { return packed[index(i, j)]; }
  DROVES_INLINE Real operator()(int i, int j) const { return packed[index(i, j)]; }

  /// As a symmetric matrix.
  DROVES_INLINE Spatial<Real> operator*(Spatial<Real> V) const {
    Spatial<Real> product;
    DROVES_UNROLL
    for (int i = 0; i < 6; ++i) {
      product[i] = (*this)(i, 0) * V[0];
      DROVES_UNROLL
      for (int j = 1; j < 6; ++j) product[i] += (*this)(i, j) * V[j];
    }
    return product;
  }

  DROVES_INLINE void add(const Triangle6& other) {
    DROVES_UNROLL
    for (int i = 0; i < size; ++i) packed[i] += other.packed[i];
  }

  DROVES_INLINE void add(const RigidInertia<Real>& I) {
    Triangle6& M = *this;
    M(0, 0) += I.mass;
    M(1, 1) += I.mass;
    M(2, 2) += I.mass;
    M(3, 1) -= I.moment.z;
    M(3, 2) += I.moment.y;
    M(4, 0) += I.moment.z;
    M(4, 2) -= I.moment.x;
    M(5, 0) -= I.moment.y;
    M(5, 1) += I.moment.x;
    M(3, 3) += I.rotational.xx;
    M(4, 4) += I.rotational.yy;
    M(5, 5) += I.rotational.zz;
    M(4, 3) += I.rotational.xy;
    M(5, 3) += I.rotational.xz;
    M(5, 4) += I.rotational.yz;
  }

  /// Subtracts U U^T.
  DROVES_INLINE void subtract_square(Spatial<Real> U) {
    DROVES_UNROLL
    for (int i = 0; i < 6; ++i) {
      DROVES_UNROLL
      for (int j = 0; j <= i; ++j) (*this)(i, j) -= U[i] * U[j];
    }
  }
};

}  // namespace droves::kernels
