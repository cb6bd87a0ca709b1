#pragma once

#include "kernels/core/world.hpp"

namespace droves::kernels {

/// What a step does to a free root. Its parts are differences, so they are exact however small they are beside the
/// state.
template <class Real>
struct RootChange {
  Quat<Real> turn;     ///< in world axes
  Vec3<Real> move;     ///< of its origin [m]
  Spatial<Real> gain;  ///< of velocity
};

template <class Real>
struct Tumble {
  Quat<Real> turn;
  Vec3<Real> gain;  ///< of angular velocity, in the axes that turn with the body [rad/s]
};

/// Turns a torque-free body for a time h, by the implicit midpoint rule in its own axes:
///
///   I (w' - w) = -h m x I m,   with the midpoint rate m = (w + w') / 2,
///
/// and the Cayley rotation of h m. This keeps energy and angular momentum, which an explicit gyroscopic term does not.
/// All is in body axes.
template <class Real>
DROVES_INLINE Tumble<Real> tumble(const Sym3<Real>& I, Real h, Vec3<Real> w) {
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
  Tumble<Real> result{{{}, 1}, {}};
  DROVES_DO_NOT_UNROLL
  for (int piece = 0; piece < pieces; ++piece) {
    const Vec3<Real> start = w + result.gain;
    Vec3<Real> half_gain{};
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < iterations; ++i)
      half_gain = inverse_I * cross(I * (start + half_gain), start + half_gain) * half_time;
    result = {normalized(result.turn * Quat<Real>{(start + half_gain) * half_time, 1}), result.gain + half_gain * 2};
  }
  return result;
}

/// Moves a lone body for a time h with no force on it: its centre of mass goes straight, and it tumbles about that.
/// Its pose then goes on by the small motion `shift`, which changes neither its energy nor its linear momentum.
template <class Real>
DROVES_INLINE RootChange<Real> coast(const BodyInertia<Real>& inertia, Real h, Spatial<Real> shift,
                                     const RootState<Real>& root) {
  const Quat<Real> R_WB = root.X_WB.rotation;
  const Vec3<Real> w = root.velocity.angular;
  const Vec3<Real> com = rotate(R_WB, inertia.com);

  const Tumble<Real> own = tumble(inertia.rotational, h, rotate(conjugate(R_WB), w));
  Quat<Real> turn{rotate(R_WB, own.turn.xyz), own.turn.w};
  if (!within(shift.angular, Real(0))) turn = exponential(shift.angular) * turn;
  const Vec3<Real> gain = displacement(turn, w) + rotate(turn, rotate(R_WB, own.gain));
  const Vec3<Real> com_move = displacement(turn, com);
  return {turn,
          at_point(root.velocity, com) * h + at_point(shift, com) - com_move,
          {cross(com_move, w) + cross(com + com_move, gain), gain}};
}

}  // namespace droves::kernels
