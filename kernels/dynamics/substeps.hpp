#pragma once

#include "kernels/dynamics/contact_holds.hpp"
#include "kernels/dynamics/newton_euler.hpp"
#include "kernels/dynamics/resolution.hpp"
#include "kernels/dynamics/runge_kutta.hpp"
#include "kernels/solver/equalities.hpp"
#include "kernels/solver/joint_row.hpp"

// A tree that the Euler step does not resolve is integrated over that step again, in as many substeps as its error
// asks:
//
//   (M(q) + D) dv/dt = f / h - bias(q, v),
//
// where D is the diagonal of armature, damping and drives, and f the impulse of all else, contacts included, which is
// kept from the Euler step. With M and the bias of the start of the step, this gives that step's dv again. The solver
// counts on a dof that a contact or a limit acts on to get its whole dv at once, so such a dof *leads*: it moves as if
// it had.
// In a stiff tree that would not be stable, and its contacts hold it instead.
namespace droves::kernels {

template <class Real>
struct JointTrack {
  RungeKutta<Real, Real, Real> path;
  JointState<Real> start, start_roundoff;
  Real euler;  ///< dv of the Euler step
  Real impulse;
  Real diagonal;
  Real viscous;  ///< the part of the diagonal that is integrated as the damping that it is
  bool leads;
};

template <class Real>
struct RootTrack {
  RungeKutta<Real, RootMove<Real>, Spatial<Real>> path;
  RootState<Real> start;
  Spatial<Real> euler;
  Spatial<Real> impulse;
  bool leads;
  bool chosen;  ///< this tree is integrated again
  bool stiff;
};

template <class Real>
struct Tracks {
  const Model<Real>& model;
  const World<Real>& world;
  JointTrack<Real>* joints;
  RootTrack<Real>* roots;
  BodyLoad<Real>* holds;  ///< (bodies); see contact_holds.hpp
  int rows;

  static DROVES_INLINE std::size_t bytes(std::size_t joints, std::size_t trees) {
    return Workspace::bytes_for<JointTrack<Real>>(joints) + Workspace::bytes_for<RootTrack<Real>>(trees) +
           Workspace::bytes_for<BodyLoad<Real>>(joints + trees);
  }

  /// Calls `at_joint(j, track, chosen)` and `at_root(t, first_dof, track)` for each joint and each free root, always
  /// on the same lane. Returns synced.
  template <class Team, class AtJoint, class AtRoot>
  DROVES_INLINE void for_all(Team team, AtJoint at_joint, AtRoot at_root) const {
    for_each(team, model.joints, [&](int j) { at_joint(j, joints[j], roots[model.bodies[j].tree].chosen); });
    for_each(team, model.trees.size, [&](int t) {
      if (model.trees[t].free()) at_root(t, model.trees[t].first_dof, roots[t]);
    });
    team.sync();
  }
};

/// What the substeps need to know of a world's step.
template <class Real>
struct EulerStep {
  bool unresolved;  ///< otherwise the team leaves its world as it is
  bool shifted;     ///< World::shift is valid
  int rows;
  Real euler_error;
};

/// Locks a joint that its row holds at some speed, and takes a saturated drive's gain off. Returns whether it leads.
template <class Real>
DROVES_INLINE bool follow_joint_row(const Tracks<Real>& tracks, const Row<Real>& row) {
  constexpr Real locked = Real(1e9);  // [kg m^2]
  const Model<Real>& model = tracks.model;
  JointTrack<Real>& track = tracks.joints[row.body];
  const JointTerms<Real>& terms = row.core.joint;
  const bool sticks = abs(row.core.impulse.y) < Real(0.999) * terms.friction;
  const bool held = sticks || row.core.impulse.z != 0 ||
                    is_held_at_velocity_limit(terms, row.range, row.core.impulse.x, track.start.velocity + track.euler);
  const JointSettings<Real>& settings = tracks.world.value(model.values.settings, row.body);
  const bool saturated = terms.effort > 0 && abs(row.core.impulse.x) >= Real(0.999) * terms.effort;
  if (saturated) track.diagonal = settings.armature + model.h * settings.damping;
  if (held) track.diagonal = locked;
  track.leads |= held || limit_is_near(model, settings, track.start);
  return track.leads;
}

/// Marks the dofs of a tree that lead. By one lane.
template <class Real>
DROVES_INLINE void mark_leads(const Tracks<Real>& tracks, int t, int rows) {
  const Model<Real>& model = tracks.model;
  const Coupling& tree = model.couplings[t];
  bool any = false;
  const auto lead_from = [&](int body) {
    if (body == none || model.bodies[body].tree != t || tracks.roots[t].stiff) return;
    for (; !model.is_root(body); body = model.bodies[body].parent) tracks.joints[body].leads = true;
    tracks.roots[t].leads = any = true;
  };
  for (int i = 0; i < rows; ++i) {
    const Row<Real>& row = tracks.world.row(i);
    if (row.core.kind != RowKind::joint) {
      lead_from(row.body);
      lead_from(row.other_body);
    } else if (model.bodies[row.body].tree == t) {
      any |= follow_joint_row(tracks, row);
    }
  }
  // Equalities would not hold between a joint that leads and one that does not.
  if (tree.loops() == 0 && !(any && tree.mimics > 0)) return;
  for (int j = 0; j < tree.joints; ++j) tracks.joints[tree.first_joint + j].leads = true;
}

/// Reads the Euler step: dv in `w`, the pivots and the rows. Returns the fastest turn that is chosen, in all lanes
/// [rad a step]. Returns synced.
template <class Team, class Real>
DROVES_INLINE Real start_tracks(Team team, const Tracks<Real>& tracks, const EulerStep<Real>& step) {
  const Model<Real>& model = tracks.model;
  const World<Real>& world = tracks.world;
  for_each(team, model.joints, [&](int j) {
    const JointSettings<Real>& settings = world.value(model.values.settings, j);
    const Real diagonal = settings.armature + model.h * settings.damping + gain_of(model, settings);
    // Held for a whole step, a damping force could drive a vibration that is faster. More than this would be stiff.
    const Real viscous = smaller(model.h * settings.damping, Real(0.5) / (world.pivot(j) * world.pivot(j)));
    tracks.joints[j] = {{}, world.joint(j), world.joint_roundoff(j), world.w()[j], 0, diagonal, viscous, false};
  });
  team.sync();
  for_each(team, model.trees.size, [&](int t) {
    RootTrack<Real>& track = tracks.roots[t];
    track = {};
    track.start = world.root(t);
    const Resolution resolution =
        step.unresolved ? resolution_of(model, world, t, step.euler_error) : Resolution::resolved;
    track.chosen = resolution != Resolution::resolved;
    track.stiff = resolution == Resolution::stiff;
    track.path.accepted.moved.turn.w = track.path.trial.moved.turn.w = 1;
    if (model.trees[t].free()) track.euler = Spatial<Real>::load(world.w() + model.trees[t].first_dof);
    if (track.chosen) mark_leads(tracks, t, step.rows);
  });
  team.sync();

  for_each(team, model.nv, [&](int dof) { world.w()[dof] *= model.inverse_h; });
  forward_kinematics(team, model, world, /*stepping=*/true);
  newton_euler(team, model, world, /*accelerated=*/true, /*stepping=*/true,
               [&](int j) { return tracks.joints[j].diagonal; });
  Real fastest = 0;
  tracks.for_all(
      team,
      [&](int j, JointTrack<Real>& track, bool chosen) {
        track.impulse = model.h * world.w()[j];
        if (track.leads) track.viscous = 0;
        if (chosen) fastest = larger(fastest, abs(track.start.velocity));
      },
      [&](int /*t*/, int first_dof, RootTrack<Real>& track) {
        track.impulse = Spatial<Real>::load(world.w() + first_dof) * model.h;
        if (track.chosen) fastest = larger(fastest, 2 * norm(track.start.velocity.angular));
      });
  return model.h * team.largest(fastest);
}

/// Leaves in `w` the dv that a whole step would give from the tracks' trial points, which are at `time`. Returns
/// synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE void evaluate_trial(Team team, const Tracks<Real>& tracks, Real time) {
  const Model<Real>& model = tracks.model;
  const World<Real>& world = tracks.world;
  tracks.for_all(
      team,
      [&](int j, const JointTrack<Real>& track, bool /*chosen*/) {
        JointState<Real> state{track.start.position, track.start.velocity + track.path.trial.gained};
        world.joint_roundoff(j) = track.start_roundoff;
        accumulate(state.position, world.joint_roundoff(j).position, track.path.trial.moved);
        world.joint(j) = state;
        world.pivot(j) = track.diagonal - track.viscous;
        world.w()[j] = track.euler;
      },
      [&](int t, int first_dof, const RootTrack<Real>& track) {
        world.root(t).X_WB.rotation = track.path.trial.moved.turn * track.start.X_WB.rotation;
        world.root(t).velocity = track.start.velocity + track.path.trial.gained;
        track.euler.store(world.w() + first_dof);
      });
  forward_kinematics(team, model, world, /*stepping=*/true);
  for_each(team, tracks.rows > 0 ? model.bodies.size : 0, [&](int b) {
    const RootTrack<Real>& root = tracks.roots[model.bodies[b].tree];
    const Vec3<Real> moved = root.path.trial.moved.move + root.start.velocity.linear * (model.h * time);
    tracks.holds[b] = root.stiff ? hold_of(model, world, tracks.rows, b, moved) : BodyLoad<Real>{};
  });
  // Equalities ask of dv what that of the Euler step does.
  if constexpr (tier >= Tier::mesh) measure_loops_by_w(team, model, world);
  team.sync();
  tracks.for_all(
      team,
      [&](int j, const JointTrack<Real>& track, bool /*chosen*/) {
        world.w()[j] = track.impulse - track.viscous * track.path.trial.gained;
      },
      [&](int /*t*/, int first_dof, const RootTrack<Real>& track) { track.impulse.store(world.w() + first_dof); });
  body_loads(team, model, world, /*stepping=*/true);
  for_each(team, tracks.rows > 0 ? model.bodies.size : 0, [&](int b) {
    BodyLoad<Real>& load = world.body(b).load;
    load = {load.inertia + tracks.holds[b].inertia, load.bias + tracks.holds[b].bias};
  });
  team.sync();
  factorize(team, model, world, model.h);
  if constexpr (tier >= Tier::mesh) {
    impose_equalities(team, model, world, [&](const Mimic<Real>& mimic) {
      return mimic.multiplier * tracks.joints[mimic.leader].euler - tracks.joints[mimic.follower].euler;
    });
  }
  back_substitute(team, model, world);
}

/// Tries a substep from `time` on, and returns its error over what is tolerated, in all lanes. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE Real try_substep(Team team, const Tracks<Real>& tracks, Real time, Real length) {
  // An oscillation then turns by 0.28 rad at most in a substep, and loses seven millionths of its energy.
  constexpr Real relative_tolerance = Real(0.02);
  constexpr Real absolute_tolerance = Real(1e-4);  // [rad/s]
  using Method = RungeKutta<Real, Real, Real>;
  const Real h = tracks.model.h;
  Real bend = 0;
  Real size = 0;
  DROVES_DO_NOT_UNROLL
  for (int stage = 0; stage < Method::stages; ++stage) {
    const Real now = time + length * Method::time_of(stage);
    evaluate_trial<tier>(team, tracks, now);
    const Real left = 1 - now;
    const auto take = [&](auto& track, auto velocity, auto acceleration) {
      velocity = velocity + track.path.trial.gained + track.euler * (track.leads ? left : 0);
      track.path.take(stage, length, velocity * h, acceleration);
      if (stage == 0) size = larger(size, magnitude(acceleration));
      if (stage == Method::stages - 1) {
        const Real own = magnitude(track.path.bend);
        bend = larger(bend, within(own + magnitude(acceleration), boundless<Real>) ? own : boundless<Real>);
      }
    };
    tracks.for_all(
        team,
        [&](int j, JointTrack<Real>& track, bool chosen) {
          if (chosen) take(track, track.start.velocity, tracks.world.w()[j]);
        },
        [&](int /*t*/, int first_dof, RootTrack<Real>& track) {
          // The origin's own speed would only add rounding.
          const Spatial<Real> velocity{{}, track.start.velocity.angular};
          if (track.chosen) take(track, velocity, Spatial<Real>::load(tracks.world.w() + first_dof));
        });
  }
  return team.largest(bend) / (relative_tolerance * team.largest(size) + absolute_tolerance / length);
}

/// Puts the state back, and hands the result on as dv in `w` and as a shift. Returns synced.
template <class Team, class Real>
DROVES_INLINE void end_tracks(Team team, const Tracks<Real>& tracks, bool shifted) {
  const Model<Real>& model = tracks.model;
  const World<Real>& world = tracks.world;
  for_each(team, shifted ? 0 : model.nv, [&](int dof) { world.shift()[dof] = 0; });
  team.sync();
  tracks.for_all(
      team,
      [&](int j, const JointTrack<Real>& track, bool chosen) {
        const auto [moved, gained] = track.path.accepted;
        world.joint(j) = track.start;
        world.joint_roundoff(j) = track.start_roundoff;
        world.w()[j] = chosen ? gained : track.euler;
        if (!chosen) return;
        const Real velocity = track.start.velocity + gained;
        const JointSettings<Real>& settings = world.value(model.values.settings, j);
        const Real move = track.leads ? model.h * (track.start.velocity + track.euler) : moved;
        const Real lowest = smaller(settings.lower - track.start.position, Real(0));
        const Real highest = larger(settings.upper - track.start.position, Real(0));
        world.shift()[j] += clamp(move, lowest, highest) - model.h * velocity;
      },
      [&](int t, int first_dof, const RootTrack<Real>& track) {
        const auto [moved, gained] = track.path.accepted;
        world.root(t) = track.start;
        (track.chosen ? gained : track.euler).store(world.w() + first_dof);
        if (!track.chosen) return;
        const Spatial<Real> move{moved.move, logarithm(moved.turn) - track.start.velocity.angular * model.h};
        const Spatial<Real> shift = (track.leads ? track.euler * model.h : move) - gained * model.h;
        (Spatial<Real>::load(world.shift() + first_dof) + shift).store(world.shift() + first_dof);
      });
}

/// Corrects dv in `w` and the shift for the trees that are unresolved. Overwrites the bodies, factors and pivots.
/// Returns synced.
template <Tier tier, class Team, class Real>
DROVES_LARGE void take_substeps(Team team, const Model<Real>& model, const World<Real>& world, EulerStep<Real> step) {
  constexpr Real largest_turn = Real(1.5);  // a rotor's stages must not all find it in the same pose [rad]
  constexpr Real shortest = Real(1.0 / 512);
  Workspace space = world.workspace();
  const Tracks<Real> tracks{model,
                            world,
                            space.take<JointTrack<Real>>(model.joints),
                            space.take<RootTrack<Real>>(model.trees.size),
                            space.take<BodyLoad<Real>>(model.bodies.size),
                            step.unresolved ? step.rows : 0};
  const Real longest = largest_turn / clamp(start_tracks(team, tracks, step), largest_turn, largest_turn / shortest);
  Real time = 0;
  Real length = longest;
  bool done = !step.unresolved;
  DROVES_DO_NOT_UNROLL
  while (team.any_in_step(!done)) {
    // What is left is cut into equal parts.
    const Real parts = std::ceil((1 - time) / length - Real(0.01));
    const Real tried = done ? 1 : (1 - time) / larger(parts, Real(1));
    const Real error = try_substep<tier>(team, tracks, done ? 0 : time, tried);
    const bool accept = !done && (error <= 1 || length <= shortest);
    tracks.for_all(
        team, [&](int /*j*/, JointTrack<Real>& track, bool /*chosen*/) { track.path.end_substep(accept); },
        [&](int /*t*/, int /*first_dof*/, RootTrack<Real>& track) { track.path.end_substep(accept); });
    if (accept) time += tried;
    done = done || (accept && parts <= 1);
    const Real factor = error < 16 ? smaller(Real(0.9) * inverse_sqrt(error + Real(1e-6)), Real(2)) : Real(0.25);
    length = clamp(tried * factor, shortest, longest);
  }
  end_tracks(team, tracks, step.shifted);
}

}  // namespace droves::kernels
