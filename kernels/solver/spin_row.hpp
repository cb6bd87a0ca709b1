#pragma once

#include "kernels/solver/contact_row.hpp"

// Torsional and rolling friction: torques up to their coefficients times the normal force of the contact before.
namespace droves::kernels {

template <class Real>
DROVES_INLINE void complete_spin_row(const Contact<Real>& contact, const Response<Real>& response,
                                     const Mat3<Real>& axes, const WarmStart<Real>& warm, Real least_mobility,
                                     Row<Real>& row) {
  SpinTerms<Real>& terms = row.core.spin;
  const Sym3<Real>& A = response.A;
  terms = {axes * contact.spin + response.offset, contact.rolling_friction, 0, 0, contact.torsional_friction};
  // Twist and roll are relaxed side by side, so each counts what the other does to it.
  const Real coupling = abs(A.xy) + abs(A.xz);
  terms.normal_inertia = A.xx > least_mobility ? 1 / (A.xx + coupling) : 0;
  terms.tangent_inertia = tangent_mass_of<Real>({0, A.yy + coupling, A.zz + coupling, 0, 0, A.yz}, least_mobility);
  row.core.impulse = where_yielding(axes * warm.impulse, terms.normal_inertia, terms.tangent_inertia);
}

template <class Real>
DROVES_INLINE Vec3<Real> relax_spin(const SpinTerms<Real>& terms, Real normal_impulse, Vec3<Real> impulse,
                                    Vec3<Real> change) {
  const Vec3<Real> spin = terms.bias + change;
  const Real grip = terms.torsional_friction * normal_impulse;
  const Real first = impulse.y - spin.y * terms.tangent_inertia;
  const Real second = impulse.z - spin.z * terms.tangent_inertia;
  const Real kept = share_within(terms.rolling_friction * normal_impulse, first, second);
  return {clamp(impulse.x - spin.x * terms.normal_inertia, -grip, grip), unfused_product(first, kept),
          unfused_product(second, kept)};
}

}  // namespace droves::kernels
