#pragma once

#include "kernels/collision/surge.hpp"
#include "kernels/dynamics/integrate.hpp"
#include "kernels/dynamics/resolution.hpp"
#include "kernels/limbs/solver.hpp"
#include "kernels/limbs/substeps.hpp"

namespace droves::kernels {

/// One step of a pack's worlds. For a model that has no narrow phase, leaving out its code frees registers.
template <class Robot, bool with_narrow_phase>
class LimbStep {
 public:
  using Scalar = typename Robot::Scalar;
  using Real = typename Robot::Real;
  using Mask = typename Robot::Mask;

  DROVES_INLINE LimbStep(const Robot& robot, LimbState<Robot>& state)
      : robot_(robot), state_(state), factor_(robot), solver_(robot) {}

  /// Advances the worlds that are running, but for those that need a team. Returns these. `last` is whether the launch
  /// ends with this step.
  DROVES_INLINE Mask take(bool last) {
    const auto& pack = robot_.pack;
    const Mask flying = state_.running && state_.flight_age >= 0;
    if (pack.any_in_step(flying)) [[unlikely]]
      keep_flights(robot_, flying, state_.gravity, Real(robot_.model.h), state_);
    // For the other worlds of the pack another attempt repeats their result.
    DROVES_DO_NOT_UNROLL
    for (int attempt = 0, again = 1; again != 0; ++attempt) {
      solve_rows();

      Mask found = find_dv();
      if (with_narrow_phase && robot_.model.obstacles && attempt < most_surges && pack.any_in_step(strays_))
          [[unlikely]]
        found = note_surges() || found;
      again = pack.any_in_step(found) ? 1 : 0;
    }

    pack.template keep_pace<meeting_places>(meeting_places - 1);

    const Mask shifted = pack.any(overlaps_);
    const RowSummary<Real> summary = solver_.summarise(shifted);
    const Real age = robot_.tables.floating ? age_after(state_.flight_age, summary.touched) : state_.flight_age;
    const Real euler_error = with_euler_error(state_.euler_error, pack.largest(motions_.undamped_turn));
    const Spatial<Real> velocity = state_.root.velocity + root_step_.dv;
    const Mask base_unresolved = base_is_unresolved(robot_.model, velocity.angular, age);
    const Mask unresolved =
        pack.any(any_holds(motions_.unresolved(robot_.model, state_.gravity, euler_error), base_unresolved));
    const Mask unfit = pack.any(
        any_holds(diverges_, !is_sane(velocity), all_hold(unresolved, motions_.stiff(robot_.model, state_.gravity))));
    const Mask advancing = all_hold(state_.running, !needs_team_, !unfit);
    const bool with_substeps = pack.any_in_step(advancing && unresolved);
    const LimbSubsteps<Robot> substeps(robot_, state_);
    if (with_substeps) [[unlikely]]
      substeps.start_tracks(factor_, solver_.velocities.w, solver_.rows, deepest_body_);

    const Real residual = solver_.remember(advancing, summary.first_slot, last);
    if (last) state_.residual = pack.largest(residual);
    if (pack.any_in_step(advancing && shifted)) [[unlikely]]
      root_step_.shift = solver_.push_out(advancing && shifted, factor_, activity_);
    if (with_substeps) [[unlikely]]
      take_substeps(substeps, advancing && unresolved);
    pack.where(advancing && state_.running, [&](Mask live) {
      integrate(live, age, -robot_.model.h * summary.impact);
      state_.euler_error = choose(live, euler_error, state_.euler_error);
      state_.warm_starts = choose(live, summary.warm_starts, state_.warm_starts);
      state_.first_own_warm_start = choose(live, summary.first_slot, state_.first_own_warm_start);
      state_.own_warm_starts_end = choose(live, summary.end_slot, state_.own_warm_starts_end);
      state_.unsettled_steps += choose(live && !settled_, Real(1), Real(0));
      if (last && robot_.batch.velocity_change != nullptr) report_velocity_change(live);
    });
    // The next step would correct it, but a robot that takes substeps may be so fast that one step's error shows.
    const Mask tumbles = all_hold(advancing, unresolved, state_.running, age >= 0);
    if (with_substeps && pack.any_in_step(tumbles)) [[unlikely]]
      keep_flights(robot_, tumbles, state_.gravity, Real(0), state_);
    return state_.running && !advancing;
  }

 private:
  /// Packs drift apart in the narrow phase and in the sweeps.
  static constexpr int meeting_places = with_narrow_phase ? 2 : 1;

  /// Finds the contacts, and solves for w.
  DROVES_STAGE void solve_rows() {
    LimbRows<Robot>& rows = solver_.rows;
    rows.counts = {};
    rows.joint_count = 0;
    walk(robot_, state_.root, state_.gravity, [&](int body, const BodyMotion<Real>& motion) {
      if (robot_.tables.probes_of[body].count > 0)
        probe_ground(robot_, state_.running && !surged_, body, OverGround<Real>(motion, state_.root),
                     Real(robot_.model.contact_margin), rows.counts);
    });
    if constexpr (with_narrow_phase) {
      if (robot_.tables.has_narrow_phase)
        rows.counts = LimbCollision<Robot>(robot_, state_, surged_, rows.counts).find();
      robot_.pack.template keep_pace<meeting_places>(0);
    }
    factor_.factorize(
        state_.pushed, {}, [&](int j) { return apply_joint(j); }, solver_.velocities.w);

    const Mask crowded = rows.close_lists();
    const RowBuilder<Robot> built(robot_, state_, factor_, state_.gravity, rows, solver_.velocities);
    activity_ = built.activity;
    overlaps_ = built.overlaps;
    deepest_body_ = built.deepest_body;
    settled_ = solver_.solve(built.has_rows, activity_, 0);
    needs_team_ = needs_team_ || crowded || (!settled_ && robot_.model.solver == Solver::automatic);
  }

  /// Chooses the bounds to watch, and lists the joint's row if it needs one.
  DROVES_INLINE JointLoad<Real> apply_joint(int j) {
    const auto& pack = robot_.pack;
    const auto& model = robot_.model;
    const JointSettings<Real>& settings = robot_.settings(j);
    const LimbJointState<Real>& joint = pack.load(robot_.fast().states[j]);
    const Drive<Real> drive = drive_of(model, settings, joint.state(), joint.command());
    const Mask near_limit = limit_is_near(model, settings, joint.state());
    const Mask strained = strains(drive, drive.impulse, joint.velocity, settings.velocity_limit, watched_share<Real>);
    JointWatch<Real> watch{watched_drives_.has(j), any_holds(watched_limits_.has(j), near_limit)};
    if (anywhere(any_holds(strained, needs_row(settings, watch)))) [[unlikely]] {
      const Mask bound = drive_is_likely_bound(settings, joint.velocity, drive, [&](Mask wanted) {
        const auto id = [&](int k) { return RowId::of_joint(robot_.joint_index(j, k)); };
        return recall_where(robot_, state_, wanted, /*own=*/j >= Robot::spine, id).impulse.x;
      });
      watch.drive = watch.drive || bound;
      watched_drives_.add(j, watch.drive);
      watched_limits_.add(j, watch.limits);
      const LimbJointTerms<Real> row{joint_terms(model, settings, joint.velocity, drive, watch.drive),
                                     joint_range(model, settings, joint.position, drive), Real(j + 1),
                                     pack.number([&](int k) { return robot_.joint_index(j, k); })};
      pack.append(robot_.scratch().joint_terms, solver_.rows.joint_count,
                  all_hold(needs_row(settings, watch), state_.running, robot_.owns(j + 1)), row);
    }
    return joint_load(model, settings, joint.state(), drive, watch.drive);
  }

  /// Finds dv from w, and notes how the joints move. Starts to watch the bounds that they pass, and returns whether
  /// this lane found any.
  DROVES_STAGE Mask find_dv() {
    const auto& pack = robot_.pack;
    const auto& model = robot_.model;
    auto& fast = robot_.fast();
    Mask found = false;
    motions_ = {};
    diverges_ = strays_ = false;
    root_step_.dv = factor_.back_substitute(
        solver_.velocities.w, [&](int j, Real dv, Real inverse_pivot, const Spatial<Real>& /*change*/) {
          const JointSettings<Real>& settings = robot_.settings(j);
          const LimbJointState<Real>& joint = pack.load(fast.states[j]);
          const LimbJoint<Real>& coupling = robot_.coupling(j);
          const Drive<Real> drive = drive_of(model, settings, joint.state(), joint.command());
          JointWatch<Real> watch{watched_drives_.has(j), watched_limits_.has(j)};
          found = any_holds(found, watch_if_passed(model, settings, joint.state(), drive, dv, watch));
          watched_drives_.add(j, watch.drive);
          watched_limits_.add(j, watch.limits);
          pack.field(fast.pivot(j), &LimbPivot<Real>::dv) = dv;

          motions_.include(model, robot_.tables.role, coupling.hanging, settings, joint.velocity, dv, inverse_pivot);
          diverges_ = any_holds(diverges_, !within(joint.velocity + dv, fastest<Real>));
          if (with_narrow_phase)
            strays_ = any_holds(strays_, joint_strays(model, joint.velocity + dv, joint.velocity, coupling.safe_turn));
        });
    const Vec3<Real> before = state_.root.velocity.linear;
    if (with_narrow_phase)
      strays_ = all_hold(any_holds(strays_, root_strays(model, before + root_step_.dv.linear, before)), state_.running);
    return all_hold(found, state_.running, !needs_team_);
  }

  /// Notes dv as a world's surge if it takes something off the foreseen paths (surge.hpp), and returns that.
  DROVES_STAGE Mask note_surges() {
    const auto& pack = robot_.pack;
    const auto& model = robot_.model;
    auto& surges = robot_.scratch().surges;
    const Vec3<Real> before = state_.root.velocity.linear;
    Mask found = is_new_surge(surged_, before, pack.load(surges[0]).body.linear, [&](Vec3<Real> foreseen) {
      return root_strays(model, before + root_step_.dv.linear, foreseen);
    });
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) {
      const Real velocity = pack.load(robot_.fast().states[j]).velocity;
      const Real after = velocity + pack.load(robot_.fast().pivot(j)).dv;
      found = found || is_new_surge(surged_, velocity, pack.load(surges[j + 1]).joint, [&](Real foreseen) {
                return joint_strays(model, after, foreseen, robot_.coupling(j).safe_turn);
              });
    }
    found = pack.any(found) && state_.running && !needs_team_;
    const auto note = [&](int body, const LimbChange<Real>& surge) {
      pack.store(surges[body], choose(found, surge, pack.load(surges[body])));
    };
    note(0, {root_step_.dv, 0});
    factor_.back_substitute(solver_.velocities.w,
                            [&](int j, Real dv, Real /*inverse_pivot*/, const Spatial<Real>& change) {
                              note(j + 1, {change, dv});
                            });
    surged_ = surged_ || found;
    return found;
  }

  /// A world that diverges in them stops running.
  DROVES_INLINE void take_substeps(const LimbSubsteps<Robot>& substeps, Mask chosen) {
    const auto& pack = robot_.pack;
    const Mask contacts = pack.any(solver_.rows.counts.own + solver_.rows.counts.sole + solver_.rows.counts.shared > 0);
    pack.step_aside();
    root_step_ = LimbSubsteps<Robot>::take(substeps, chosen, contacts, root_step_);
    pack.step_back();
    Mask sane = is_sane(state_.root.velocity + root_step_.dv);
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j)
      sane = sane &&
             within(pack.load(robot_.fast().states[j]).velocity + pack.load(robot_.fast().pivot(j)).dv, fastest<Real>);
    const Mask diverged = pack.any(chosen && !sane);
    pack.each(diverged, [&](int k) { state_.status[k / Robot::Pack::limbs] |= status::diverged; });
    state_.running = state_.running && !diverged;
  }

  /// Takes the flights of the worlds that are `live` on to this `age`.
  DROVES_INLINE void note_flight(Mask live, Real age, Vec3<Real> shift) {
    const auto& pack = robot_.pack;
    pack.each(live && robot_.is_limb(0) && larger(age, state_.flight_age) >= 0, [&](int k) {
      Flight<Scalar>& flight = robot_.flight(k);
      if (pack.at(age, k) < 0) {
        flight.mass = 0;
      } else {
        follow_root(flight, robot_.model.h, pack.at(root_step_.dv.linear, k), pack.at(shift, k));
      }
    });
    state_.flight_age = choose(live, age, state_.flight_age);
  }

  /// Each dof is also shifted by its dv times `lead`, which is negative before a bounce [s].
  DROVES_STAGE void integrate(Mask live, Real flight_age, Real lead) {
    const auto& pack = robot_.pack;
    auto& fast = robot_.fast();
    const Real h = robot_.model.h;
    DROVES_UNROLL_IF_SHORT
    for (int j = 0; j < Robot::joints; ++j) {
      const LimbJointState<Real>& old = pack.load(fast.states[j]);

      const LimbPivot<Real>& pivot = pack.load(fast.pivot(j));
      JointState<Real> joint = old.state();
      JointState<Real> roundoff = robot_.roundoff(j);
      advance_joint(h, pivot.dv, pivot.dv * lead + pivot.shift, joint, roundoff);
      joint = choose(live, joint, old.state());
      pack.store(fast.states[j], {joint.position, joint.velocity, old.target, old.force});
      robot_.roundoff(j) = choose(live, roundoff, robot_.roundoff(j));
    }
    if (!robot_.tables.floating) return;
    const Spatial<Real> shift = root_step_.dv * lead + root_step_.shift;
    note_flight(live, flight_age, shift.linear);
    RootState<Real> root = state_.root;
    RootState<Real> roundoff = state_.root_roundoff;
    advance_root(root_step_.dv, root, roundoff,
                 [&](const RootState<Real>& moving) { return euler_move(h, shift, moving); });
    state_.root = choose(live, root, state_.root);
    state_.root_roundoff = choose(live, roundoff, state_.root_roundoff);
  }

  DROVES_INLINE void report_velocity_change(Mask live) const {
    const auto& pack = robot_.pack;
    const auto& model = robot_.model;
    const auto change_of = [&](int k) { return robot_.world(k).slice(robot_.batch.velocity_change, model.nv); };
    pack.each(live && robot_.owns(0) && robot_.tables.floating,
              [&](int k) { pack.at(root_step_.dv, k).store(change_of(k) + model.joints); });
    DROVES_DO_NOT_UNROLL
    for (int j = 0; j < Robot::joints; ++j) {
      const Real dv = pack.field(robot_.fast().pivot(j), &LimbPivot<Real>::dv);
      pack.each(live && robot_.owns(j + 1) && state_.is_real(j),
                [&](int k) { change_of(k)[robot_.joint_index(j, k)] = pack.at(dv, k); });
    }
  }

  const Robot& robot_;
  LimbState<Robot>& state_;

  LimbFactor<Robot> factor_;
  LimbSolver<Robot, /*steps_aside=*/with_narrow_phase> solver_;
  Activity<Real> activity_;
  RootStep<Real> root_step_{};
  Real deepest_body_;
  typename Robot::Pack::Flags watched_drives_, watched_limits_;
  JointMotions<Real> motions_;
  Mask diverges_ = false;  ///< one of this lane's joints does
  Mask strays_ = false;    ///< from the path that was foreseen without a surge
  Mask surged_ = false;
  Mask overlaps_ = false;
  Mask settled_ = true;
  Mask needs_team_ = false;
};

}  // namespace droves::kernels
