#pragma once

#include "kernels/dynamics/runge_kutta.hpp"
#include "kernels/solver/joint_row.hpp"

// A tree that the Euler step does not resolve is integrated over that step again, in as many substeps as its error
// asks:
//
//   (M(q) + D) dv/dt = f / h - bias(q, v),
//
// where D is the diagonal of armature, damping and drives, and f the impulse of all else, contacts included, which is
// kept from the Euler step. With M and the bias of the start of the step, this gives that step's dv again. The solver
// counts on a dof that a contact or a limit acts on to get its whole dv at once, so such a dof *leads*: it moves as if
// it had. In a stiff tree that would not be stable, and its contacts hold it instead (contact_holds.hpp).
//
// A track follows one joint or one root through the substeps.
namespace droves::kernels {

template <class Real>
struct alignas(record_alignment<Real>) JointTrack {
  RungeKutta<Real, Real, Real> path;
  JointState<Real> start, start_roundoff;
  Real euler;  ///< dv of the Euler step
  Real impulse;
  Real diagonal;
  Real viscous;  ///< the part of the diagonal that is integrated as the damping that it is
  Real leads;    ///< 1 or 0
  Real spring;   ///< the impulse that it loses as it moves on [N m s/rad]

  /// With all but the impulse, for a joint that has no row and does not lead.
  static DROVES_INLINE JointTrack of(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                     JointState<Real> state, JointState<Real> roundoff, Real dv, Real inverse_pivot) {
    const Real diagonal = added_inertia(model, settings) + gain_of(model, settings);
    // Held for a whole step, a damping force could drive a vibration that is faster. More than this would be stiff.
    const Real viscous = smaller(model.h * settings.damping, Real(0.5) / (inverse_pivot * inverse_pivot));
    return {{}, state, roundoff, dv, 0, diagonal, viscous, 0, model.h * settings.stiffness};
  }

  /// Locks a joint that its solved row holds at some speed, and takes a saturated drive's gain off.
  DROVES_INLINE void follow_row(const ConstantsFor<Real>& model, const JointSettings<Real>& settings,
                                const JointTerms<Real>& terms, const JointRange<Real>& range, Vec3<Real> impulses) {
    const Real locked = Real(1e9);  // [kg m^2]
    const MaskOf<Real> sticks = abs(impulses.y) < Real(0.999) * terms.friction;
    const MaskOf<Real> held =
        sticks || impulses.z != 0 || is_held_at_velocity_limit(terms, range, impulses.x, start.velocity + euler);
    const MaskOf<Real> saturated = terms.effort > 0 && abs(impulses.x) >= Real(0.999) * terms.effort;
    diagonal = choose(held, locked, choose(saturated, added_inertia(model, settings), diagonal));
    leads = choose(held || limit_is_near(model, settings, start), Real(1), leads);
  }

  DROVES_INLINE void set_impulse(Real kept) {
    impulse = kept;
    viscous = choose(leads > 0, Real(0), viscous);
    spring = choose(leads > 0, Real(0), spring);
  }

  /// Where the next stage is evaluated.
  DROVES_INLINE JointState<Real> trial_state(JointState<Real>& roundoff) const {
    JointState<Real> state{start.position, start.velocity + path.trial.gained};
    roundoff = start_roundoff;
    accumulate(state.position, roundoff.position, path.trial.moved);
    return state;
  }
  [[nodiscard]] DROVES_INLINE JointLoad<Real> trial_load() const {
    return {diagonal - viscous, impulse - viscous * path.trial.gained - spring * path.trial.moved};
  }
  [[nodiscard]] DROVES_INLINE Real start_velocity() const { return start.velocity; }

  /// What takes an Euler step with the gained velocity to the end of the path.
  [[nodiscard]] DROVES_INLINE Real shift(Real h, const JointSettings<Real>& settings) const {
    const Real move = choose(leads > 0, h * (start.velocity + euler), path.accepted.moved);
    const Real lowest = smaller(settings.lower - start.position, Real(0));
    const Real highest = larger(settings.upper - start.position, Real(0));
    return clamp(move, lowest, highest) - h * (start.velocity + path.accepted.gained);
  }
};

template <class Real>
struct RootTrack {
  RungeKutta<Real, RootMove<Real>, Spatial<Real>> path;
  RootState<Real> start;
  Spatial<Real> euler;
  Spatial<Real> impulse;
  Real leads;

  static DROVES_INLINE RootTrack of(const RootState<Real>& root, Spatial<Real> dv) {
    RootTrack track{{}, root, dv, {}, 0};
    track.path.accepted.moved.turn.w = track.path.trial.moved.turn.w = 1;
    return track;
  }

  [[nodiscard]] DROVES_INLINE RootState<Real> trial_state() const {
    return {{path.trial.moved.turn * start.X_WB.rotation, start.X_WB.position}, start.velocity + path.trial.gained};
  }
  /// The origin's own speed would only add rounding.
  [[nodiscard]] DROVES_INLINE Spatial<Real> start_velocity() const { return {{}, start.velocity.angular}; }

  [[nodiscard]] DROVES_INLINE Spatial<Real> shift(Real h) const {
    const auto [moved, gained] = path.accepted;
    const Spatial<Real> move{moved.move, logarithm(moved.turn) - start.velocity.angular * h};
    return choose(leads > 0, euler * h, move) - gained * h;
  }
};

/// A substep that is being tried. Times are fractions of the step.
template <class Real>
class Substep {
 public:
  static constexpr int stages = RungeKutta<Real, Real, Real>::stages;

  DROVES_INLINE Substep(Real time, Real length) : time_(time), length_(length) {}

  [[nodiscard]] DROVES_INLINE Real time_of(int stage) const {
    return time_ + length_ * RungeKutta<Real, Real, Real>::time_of(stage);
  }

  /// Takes the `dv` that a whole step would give from a track's trial point.
  template <class Track, class Velocity>
  DROVES_INLINE void take(int stage, Real h, Velocity dv, Track& track) {
    const Velocity velocity =
        track.start_velocity() + track.path.trial.gained + track.euler * (track.leads * (1 - time_of(stage)));
    track.path.take(stage, length_, velocity * h, dv);
    if (stage == 0) size_ = larger(size_, magnitude(dv));
    if (stage == stages - 1) {
      const Real own = magnitude(track.path.bend);
      bend_ = larger(bend_, choose(within(own + magnitude(dv), boundless<Real>), own, boundless<Real>));
    }
  }

  /// Its error over what is tolerated. All of the `lanes` that have taken stages call it.
  template <class Lanes>
  [[nodiscard]] DROVES_INLINE Real error(const Lanes& lanes) const {
    // An oscillation then turns by 0.28 rad at most in a substep, and loses seven millionths of its energy.
    const Real relative_tolerance = Real(0.02);
    const Real absolute_tolerance = Real(1e-4);  // [rad/s]
    return lanes.largest(bend_) / (relative_tolerance * lanes.largest(size_) + absolute_tolerance / length_);
  }

 private:
  Real time_, length_;
  Real bend_ = 0;
  Real size_ = 0;
};

/// Chooses the lengths of a world's substeps. All lanes keep the same.
template <class Real>
class SubstepControl {
 public:
  /// `fastest_turn` is that of any of its tracks [rad a step].
  DROVES_INLINE SubstepControl(MaskOf<Real> wanted, Real fastest_turn)
      : longest_(largest_turn / clamp(fastest_turn, Real(largest_turn), Real(largest_turn / shortest))),
        length_(longest_),
        busy_(wanted) {}

  [[nodiscard]] DROVES_INLINE MaskOf<Real> busy() const { return busy_; }

  /// What is left is cut into equal parts.
  DROVES_INLINE Substep<Real> next() {
    parts_ = ceil((1 - time_) / length_ - Real(0.01));
    tried_ = choose(busy_, (1 - time_) / larger(parts_, Real(1)), Real(1));
    return {choose(busy_, time_, Real(0)), tried_};
  }

  /// Returns whether to accept the substep that was tried.
  DROVES_INLINE MaskOf<Real> judge(Real error) {
    const MaskOf<Real> accept = busy_ && (error <= 1 || length_ <= shortest);
    time_ = choose(accept, time_ + tried_, time_);
    busy_ = busy_ && !(accept && parts_ <= 1);
    const Real factor = choose(error < 16, smaller(Real(0.9) * inverse_sqrt(error + Real(1e-6)), Real(2)), Real(0.25));
    length_ = clamp(tried_ * factor, Real(shortest), longest_);
    return accept;
  }

 private:
  /// A rotor's stages must not all find it in the same pose [rad].
  static constexpr auto largest_turn = ScalarOf<Real>(1.5);
  static constexpr auto shortest = ScalarOf<Real>(1.0 / 512);

  Real longest_, length_;
  Real time_ = 0;
  Real parts_ = 0;
  Real tried_ = 0;
  MaskOf<Real> busy_;
};

}  // namespace droves::kernels
