#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// Turns a torque-free body for a time h, by the implicit midpoint rule in its own axes:
///
///   I (w' - w) = -h m x I m,   with the midpoint rate m = (w + w') / 2,
///
/// and the Cayley rotation of h m. This keeps energy and angular momentum, which an explicit gyroscopic term does not.
/// Takes and returns the angular velocity in body axes.
template <class Real>
DROVES_INLINE Vec3<Real> tumble(const Sym3<Real>& I, Real h, Vec3<Real> w, Quat<Real>& R_WB) {
  // The fixed-point iteration converges by about the angle turned, so a fast spin is taken in pieces.
  constexpr Real largest_turn = 0.2;  // [rad]
  constexpr Real most_pieces = 256;
  constexpr int iterations = 4;
  const Real turn = h * norm(w);
  const int pieces = 1 + static_cast<int>(smaller(turn / largest_turn, most_pieces));
  // The Cayley rotation falls short by angle^3 / 12, which a slightly longer time makes up.
  const Real angle = turn / static_cast<Real>(pieces);
  const Real half_time = h / static_cast<Real>(2 * pieces) * (1 + angle * angle / 12);

  const Sym3<Real> inverse_I = inverse(I);
  DROVES_DO_NOT_UNROLL
  for (int piece = 0; piece < pieces; ++piece) {
    Vec3<Real> midpoint = w;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < iterations; ++i) midpoint = w - inverse_I * cross(midpoint, I * midpoint) * half_time;
    R_WB = normalized(R_WB * Quat<Real>{midpoint * half_time, 1});
    w = midpoint * 2 - w;
  }
  return w;
}

/// Moves a lone body for a time h with no force on it: its centre of mass goes straight, and it tumbles about that.
/// Its pose then goes back by the small motion `excess`, which changes neither its energy nor its linear momentum.
template <class Real>
DROVES_INLINE void coast(const BodyInertia<Real>& inertia, Real h, Spatial<Real> excess, RootState<Real>& root) {
  Quat<Real> R_WB = normalized(root.X_WB.rotation);
  const Vec3<Real> com_before = rotate(R_WB, inertia.com);
  const Vec3<Real> com_velocity = at_point(root.velocity, com_before);

  const Vec3<Real> w_B = tumble(inertia.rotational, h, rotate(conjugate(R_WB), root.velocity.angular), R_WB);
  if (!within(excess.angular, Real(0))) R_WB = exponential(-excess.angular) * R_WB;
  const Vec3<Real> w_W = rotate(R_WB, w_B);
  const Vec3<Real> com_after = rotate(R_WB, inertia.com);
  root.X_WB = {R_WB, root.X_WB.position + (com_velocity * h - at_point(excess, com_before) + (com_before - com_after))};
  root.velocity = {com_velocity - cross(w_W, com_after), w_W};
}

}  // namespace droves::kernels
