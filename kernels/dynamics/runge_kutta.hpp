#pragma once

#include "kernels/core/scratch.hpp"

// The classical Runge-Kutta method of fourth order, for one joint or one root at a time. Time runs from 0 to 1 over the
// step, and all values are changes since its start.
namespace droves::kernels {

/// The change of a root's pose. The turn is in world axes.
template <class Real>
struct RootMove {
  Quat<Real> turn;
  Vec3<Real> move;

  friend DROVES_INLINE RootMove operator+(RootMove a, RootMove b) { return {a.turn + b.turn, a.move + b.move}; }
  friend DROVES_INLINE RootMove operator*(RootMove a, Real s) { return {a.turn * s, a.move * s}; }
};

template <class Real>
DROVES_INLINE Real rate_of(Real /*moved*/, Real velocity) {
  return velocity;
}

template <class Real>
DROVES_INLINE RootMove<Real> rate_of(const RootMove<Real>& moved, Spatial<Real> velocity) {
  return {Quat<Real>{velocity.angular * Real(0.5), 0} * moved.turn, velocity.linear};
}

template <class Real>
DROVES_INLINE Real magnitude(Real x) {
  return abs(x);
}

template <class Real>
DROVES_INLINE Real magnitude(Spatial<Real> x) {
  return larger(norm(x.linear), norm(x.angular));
}

template <class Real, class Position, class Velocity>
struct RungeKutta {
  static constexpr int stages = 4;

  struct Point {
    Position moved;
    Velocity gained;
  };

  Point accepted;  ///< at the start of the substep
  Point trial;     ///< where the next stage is to be evaluated; after the last one, the end of the substep
  Point sum;
  Velocity bend;  ///< the second difference of the stages' accelerations, which measures the error

  /// When a stage is evaluated, as a fraction of the substep.
  static DROVES_INLINE Real time_of(int stage) { return Real(stage == 0 ? 0 : (stage < 3 ? 0.5F : 1)); }

  /// Takes the velocity and the acceleration at `trial`, both for a unit of this time.
  DROVES_INLINE void take(int stage, Real length, Velocity velocity, Velocity acceleration) {
    const Point rate{rate_of(trial.moved, velocity), acceleration};
    const auto add = [&](const Point& point, Real factor) {
      return Point{point.moved + rate.moved * factor, point.gained + rate.gained * factor};
    };
    const bool outer = stage == 0 || stage == 3;
    sum = add(stage == 0 ? accepted : sum, length * (outer ? Real(1.0 / 6) : Real(1.0 / 3)));
    bend = stage == 0 ? acceleration : bend + acceleration * Real(outer ? 1 : -1);
    trial = stage == 3 ? sum : add(accepted, length * time_of(stage + 1));
  }

  DROVES_INLINE void end_substep(MaskOf<Real> accept) {
    accepted = choose(accept, trial, accepted);
    trial = accepted;
  }
};

}  // namespace droves::kernels
