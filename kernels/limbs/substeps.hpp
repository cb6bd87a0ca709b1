#pragma once

#include "kernels/limbs/rows.hpp"

namespace droves::kernels {

/// Integrates an unresolved step again (tracks.hpp), if it is not stiff. For the other worlds of the pack it changes
/// nothing.
template <class Robot>
class LimbSubsteps {
 public:
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;

  DROVES_INLINE LimbSubsteps(const Robot& robot, const LimbState<Robot>& state)
      : robot_(robot), state_{state.root, state.gravity, state.pushed} {}

  /// Reads the Euler step: the factor, w and the solved rows. No contact is on a later body than `deepest_body`.
  DROVES_STAGE void start_tracks(const LimbFactor<Robot>& factor, const Real* w, LimbRows<Robot>& rows,
                                 Real deepest_body) const {
    const auto& pack = robot_.pack;
    auto& scratch = robot_.scratch();
    const auto start = [&](int j, Real dv, Real inverse_pivot, const Spatial<Real>& change) {
      const JointSettings<Real>& settings = robot_.settings(j);
      auto track = JointTrack<Real>::of(robot_.model, settings, pack.load(robot_.fast().states[j]).state(),
                                        robot_.roundoff(j), dv, inverse_pivot);
      track.leads = choose(robot_.moves(j, deepest_body), Real(1), Real(0));
      rows.template for_each_joint<LimbRows<Robot>::Access::read>(
          true, [&](Mask live, auto& own, Real* /*y*/, auto& impulse) {
            JointTrack<Real> with_row = track;
            with_row.follow_row(robot_.model, settings, own.terms, own.range, impulse.now);
            track = choose(live && own.body == Real(j + 1), with_row, track);
          });
      if (j < Robot::spine) {
        track.leads = pack.largest(track.leads);
        track.diagonal = pack.sum(choose(robot_.owns(j + 1), track.diagonal, Real(0)));
      }
      pack.store(scratch.tracks[j], track);
      pack.store(scratch.changes[j + 1], {change, dv});
    };
    pack.store(scratch.changes[0], {factor.back_substitute(w, start), 0});
  }

  /// Corrects dv and the shift of the worlds that are `chosen`, and returns the root's. That leads if they have
  /// `contacts`. Overwrites the factor, but for the joints' dv and shift. It takes copies, so that the caller's can
  /// stay in registers.
  static DROVES_RARE RootStep<Real> take(LimbSubsteps substeps, Mask chosen, Mask contacts, RootStep<Real> root_step) {
    return substeps.integrate(chosen, contacts, root_step);
  }

 private:
  [[nodiscard]] DROVES_STAGE RootStep<Real> integrate(Mask chosen, Mask contacts,
                                                      const RootStep<Real>& root_step) const {
    const auto& pack = robot_.pack;
    auto& scratch = robot_.scratch();
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) {
      pack.field(scratch.changes[j + 1], &LimbChange<Real>::shift) =
          pack.field(robot_.fast().pivot(j), &LimbPivot<Real>::shift);
    }
    auto root = RootTrack<Real>::of(state_.root, root_step.dv);
    root.leads = choose(contacts, Real(1), Real(0));
    SubstepControl<Real> control(chosen, robot_.model.h * pack.largest(find_impulses(root)));
    DROVES_DO_NOT_UNROLL
    while (pack.any_in_step(control.busy())) {
      Substep<Real> substep = control.next();
      DROVES_DO_NOT_UNROLL
      for (int stage = 0; stage < Substep<Real>::stages; ++stage) take_stage(stage, substep, root);
      const Mask accept = control.judge(substep.error(pack));
      root.path.end_substep(accept);
      for_each_track([&](int /*j*/, JointTrack<Real>& track) { track.path.end_substep(accept); });
    }
    end_tracks(chosen);
    if (!robot_.tables.floating) return root_step;
    return choose(chosen, RootStep<Real>{root.path.accepted.gained, root_step.shift + root.shift(robot_.model.h)},
                  root_step);
  }

  template <class Work>
  DROVES_INLINE void with_track(int j, Work work) const {
    auto&& track = robot_.pack.load(robot_.scratch().tracks[j]);
    work(j, track);
    robot_.pack.store(robot_.scratch().tracks[j], track);
  }
  template <class Work>
  DROVES_INLINE void for_each_track(Work work) const {
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) with_track(j, work);
  }

  DROVES_INLINE void put_joint(int j, JointState<Real> state, JointState<Real> roundoff) const {
    robot_.pack.field(robot_.fast().states[j], &LimbJointState<Real>::position) = state.position;
    robot_.pack.field(robot_.fast().states[j], &LimbJointState<Real>::velocity) = state.velocity;
    robot_.roundoff(j) = roundoff;
  }

  /// Gives each track the impulse that leads to the Euler step's dv, by the recursive Newton-Euler method. Returns the
  /// fastest turn in this lane [rad/s].
  DROVES_STAGE Real find_impulses(RootTrack<Real>& root) const {
    const auto& pack = robot_.pack;
    const auto& model = robot_.model;
    walk(robot_, state_.root, state_.gravity, [](int /*body*/, const BodyMotion<Real>& /*motion*/) {});
    Real fastest = 2 * norm(root.start.velocity.angular);
    Spatial<Real> force{};
    Spatial<Real> of_limb{};
    DROVES_DO_NOT_UNROLL
    for (int body = Robot::joints; body >= 0; --body) {
      if (body == Robot::spine) {
        of_limb = force;
        force = {};
      }
      if (body <= Robot::spine)
        force = force + sum_over(pack, choose(robot_.attachment == Real(body), of_limb, Spatial<Real>{}));
      BodyMotion<Real> motion = pack.load(robot_.fast().motion(body));
      motion.acceleration =
          motion.acceleration + pack.load(robot_.scratch().changes[body]).body * Real(model.inverse_h);
      force = force + load_on(robot_, state_.pushed, body, motion).bias;
      if (body == 0) break;
      with_track(body - 1, [&](int j, JointTrack<Real>& track) {
        track.set_impulse(model.h * dot(unit_motion_of(robot_, j, motion.pose), force) + track.diagonal * track.euler);
        fastest = larger(fastest, abs(track.start.velocity));
      });
    }
    root.impulse = force * Real(model.h);
    return fastest;
  }

  DROVES_STAGE void take_stage(int stage, Substep<Real>& substep, RootTrack<Real>& root) const {
    const auto& pack = robot_.pack;
    const Real h = robot_.model.h;
    DROVES_UNROLL_IF_SHORT
    for (int j = 0; j < Robot::joints; ++j) {
      JointState<Real> roundoff;
      const JointState<Real> state = pack.load(robot_.scratch().tracks[j]).trial_state(roundoff);
      put_joint(j, state, roundoff);
    }
    walk(robot_, root.trial_state(), state_.gravity, [](int /*body*/, const BodyMotion<Real>& /*motion*/) {});
    LimbFactor<Robot> factor(robot_);
    Real w[Robot::dofs];
    factor.factorize(
        state_.pushed, root.impulse, [&](int j) { return pack.load(robot_.scratch().tracks[j]).trial_load(); }, w);
    const Spatial<Real> of_root =
        factor.back_substitute(w, [&](int j, Real dv, Real /*inverse_pivot*/, const Spatial<Real>& /*change*/) {
          with_track(j, [&](int /*j*/, JointTrack<Real>& track) { substep.take(stage, h, dv, track); });
        });
    if (robot_.tables.floating) substep.take(stage, h, of_root, root);
  }

  DROVES_INLINE void end_tracks(Mask chosen) const {
    const auto& pack = robot_.pack;
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) {
      const JointTrack<Real>& track = pack.load(robot_.scratch().tracks[j]);
      const Real shift = pack.field(robot_.scratch().changes[j + 1], &LimbChange<Real>::shift);
      put_joint(j, track.start, track.start_roundoff);
      pack.store(robot_.fast().pivot(j),
                 {0, 0, choose(chosen, track.path.accepted.gained, track.euler),
                  choose(chosen, shift + track.shift(robot_.model.h, robot_.settings(j)), shift)});
    }
  }

  struct Start {
    RootState<Real> root;
    Vec3<Real> gravity;
    Mask pushed;
  };

  const Robot robot_;
  const Start state_;
};

}  // namespace droves::kernels
