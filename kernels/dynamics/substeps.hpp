#pragma once

#include "kernels/dynamics/contact_holds.hpp"
#include "kernels/dynamics/newton_euler.hpp"
#include "kernels/dynamics/resolution.hpp"
#include "kernels/dynamics/tracks.hpp"
#include "kernels/solver/equalities.hpp"

// The team mapping's substeps; see tracks.hpp.
namespace droves::kernels {

template <class Real>
struct TreeTrack : RootTrack<Real> {
  bool chosen;  ///< this tree is integrated again
  bool stiff;
};

template <class Real>
struct Tracks {
  const Model<Real>& model;
  const World<Real>& world;
  JointTrack<Real>* joints;
  TreeTrack<Real>* roots;
  BodyLoad<Real>* holds;  ///< (bodies); see contact_holds.hpp
  int rows;

  static DROVES_INLINE std::size_t bytes(std::size_t joints, std::size_t trees) {
    return Workspace::bytes_for<JointTrack<Real>>(joints) + Workspace::bytes_for<TreeTrack<Real>>(trees) +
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

/// Marks the dofs of a tree that lead. By one lane.
template <class Real>
DROVES_INLINE void mark_leads(const Tracks<Real>& tracks, int t, int rows) {
  const Model<Real>& model = tracks.model;
  const Coupling& tree = model.couplings[t];
  bool any = false;
  const auto lead_from = [&](int body) {
    if (body == none || model.bodies[body].tree != t || tracks.roots[t].stiff) return;
    for (; !model.is_root(body); body = model.bodies[body].parent) tracks.joints[body].leads = 1;
    tracks.roots[t].leads = 1;
    any = true;
  };
  for (int i = 0; i < rows; ++i) {
    const Row<Real>& row = tracks.world.row(i);
    if (row.core.kind != RowKind::joint) {
      lead_from(row.body);
      lead_from(row.other_body);
    } else if (model.bodies[row.body].tree == t) {
      JointTrack<Real>& track = tracks.joints[row.body];
      track.follow_row(model, tracks.world.value(model.values.settings, row.body), row.core.joint, row.range,
                       row.core.impulse);
      any |= track.leads > 0;
    }
  }
  // Equalities would not hold between a joint that leads and one that does not.
  if (tree.loops() == 0 && !(any && tree.mimics > 0)) return;
  for (int j = 0; j < tree.joints; ++j) tracks.joints[tree.first_joint + j].leads = 1;
}

/// Reads the Euler step: dv, the pivots and the rows. Returns the fastest turn that is chosen, in all lanes
/// [rad a step]. Returns synced.
template <class Team, class Real>
DROVES_INLINE Real start_tracks(Team team, const Tracks<Real>& tracks, const EulerStep<Real>& step) {
  const Model<Real>& model = tracks.model;
  const World<Real>& world = tracks.world;
  for_each(team, model.joints, [&](int j) {
    tracks.joints[j] = JointTrack<Real>::of(model, world.value(model.values.settings, j), world.joint(j),
                                            world.joint_roundoff(j), world.dv()[j], world.inverse_pivot(j));
  });
  team.sync();
  for_each(team, model.trees.size, [&](int t) {
    const Resolution resolution =
        step.unresolved ? resolution_of(model, world, t, step.euler_error) : Resolution::resolved;
    const Spatial<Real> dv =
        model.trees[t].free() ? Spatial<Real>::load(world.dv() + model.trees[t].first_dof) : Spatial<Real>{};
    tracks.roots[t] = {RootTrack<Real>::of(world.root(t), dv), resolution != Resolution::resolved,
                       resolution == Resolution::stiff};
    if (tracks.roots[t].chosen) mark_leads(tracks, t, step.rows);
  });
  team.sync();

  for_each(team, model.nv, [&](int dof) { world.dv()[dof] *= model.inverse_h; });
  forward_kinematics(team, model, world, /*stepping=*/true);
  newton_euler(team, model, world, /*accelerated=*/true, /*stepping=*/true,
               [&](int j) { return tracks.joints[j].diagonal; });
  Real fastest = 0;
  tracks.for_all(
      team,
      [&](int j, JointTrack<Real>& track, bool chosen) {
        track.set_impulse(model.h * world.right_side()[j]);
        if (chosen) fastest = larger(fastest, abs(track.start.velocity));
      },
      [&](int /*t*/, int first_dof, TreeTrack<Real>& track) {
        track.impulse = Spatial<Real>::load(world.right_side() + first_dof) * model.h;
        if (track.chosen) fastest = larger(fastest, 2 * norm(track.start.velocity.angular));
      });
  return model.h * team.largest(fastest);
}

/// Finds the dv that a whole step would give from the tracks' trial points, which are at `time`. Returns
/// synced.
template <class Team, class Real>
DROVES_INLINE void evaluate_trial(Team team, const Tracks<Real>& tracks, Real time) {
  const Model<Real>& model = tracks.model;
  const World<Real>& world = tracks.world;
  tracks.for_all(
      team,
      [&](int j, const JointTrack<Real>& track, bool /*chosen*/) {
        world.joint(j) = track.trial_state(world.joint_roundoff(j));
        world.diagonal(j) = track.trial_load().diagonal;
        world.dv()[j] = track.euler;
      },
      [&](int t, int first_dof, const TreeTrack<Real>& track) {
        world.root(t) = track.trial_state();
        track.euler.store(world.dv() + first_dof);
      });
  forward_kinematics(team, model, world, /*stepping=*/true);
  for_each(team, tracks.rows > 0 ? model.bodies.size : 0, [&](int b) {
    const TreeTrack<Real>& root = tracks.roots[model.bodies[b].tree];
    const Vec3<Real> moved = root.path.trial.moved.move + root.start.velocity.linear * (model.h * time);
    tracks.holds[b] = root.stiff ? hold_of(model, world, tracks.rows, b, moved) : BodyLoad<Real>{};
  });
  // Equalities ask of dv what that of the Euler step does.
  measure_loops_by_dv(team, model, world);
  team.sync();
  tracks.for_all(
      team,
      [&](int j, const JointTrack<Real>& track, bool /*chosen*/) {
        world.right_side()[j] = track.trial_load().impulse;
      },
      [&](int /*t*/, int first_dof, const TreeTrack<Real>& track) {
        track.impulse.store(world.right_side() + first_dof);
      });
  body_loads(team, model, world, /*stepping=*/true);
  for_each(team, tracks.rows > 0 ? model.bodies.size : 0, [&](int b) {
    BodyLoad<Real>& load = world.body(b).load;
    load = {load.inertia + tracks.holds[b].inertia, load.bias + tracks.holds[b].bias};
  });
  team.sync();
  factorize(team, model, world, model.h);
  impose_equalities(team, model, world, [&](const Mimic<Real>& mimic) {
    return mimic.multiplier * tracks.joints[mimic.leader].euler - tracks.joints[mimic.follower].euler;
  });
  back_substitute(team, model, world);
}

/// Tries a substep, and returns its error in all lanes. Returns synced.
template <class Team, class Real>
DROVES_INLINE Real try_substep(Team team, const Tracks<Real>& tracks, Substep<Real> substep) {
  const Real h = tracks.model.h;
  DROVES_DO_NOT_UNROLL
  for (int stage = 0; stage < Substep<Real>::stages; ++stage) {
    evaluate_trial(team, tracks, substep.time_of(stage));
    tracks.for_all(
        team,
        [&](int j, JointTrack<Real>& track, bool chosen) {
          if (chosen) substep.take(stage, h, tracks.world.dv()[j], track);
        },
        [&](int /*t*/, int first_dof, TreeTrack<Real>& track) {
          if (track.chosen) substep.take(stage, h, Spatial<Real>::load(tracks.world.dv() + first_dof), track);
        });
  }
  return substep.error(team);
}

/// Puts the state back, and hands the result on as dv and as a shift. Returns synced.
template <class Team, class Real>
DROVES_INLINE void end_tracks(Team team, const Tracks<Real>& tracks, bool shifted) {
  const Model<Real>& model = tracks.model;
  const World<Real>& world = tracks.world;
  for_each(team, shifted ? 0 : model.nv, [&](int dof) { world.shift()[dof] = 0; });
  team.sync();
  tracks.for_all(
      team,
      [&](int j, const JointTrack<Real>& track, bool chosen) {
        world.joint(j) = track.start;
        world.joint_roundoff(j) = track.start_roundoff;
        world.dv()[j] = chosen ? track.path.accepted.gained : track.euler;
        if (chosen) world.shift()[j] += track.shift(model.h, world.value(model.values.settings, j));
      },
      [&](int t, int first_dof, const TreeTrack<Real>& track) {
        world.root(t) = track.start;
        (track.chosen ? track.path.accepted.gained : track.euler).store(world.dv() + first_dof);
        if (track.chosen)
          (Spatial<Real>::load(world.shift() + first_dof) + track.shift(model.h)).store(world.shift() + first_dof);
      });
}

/// Corrects dv and the shift for the trees that are unresolved. Overwrites the bodies, factors and pivots.
/// Returns synced.
template <class Team, class Real>
DROVES_LARGE void take_substeps(Team team, const Model<Real>& model, const World<Real>& world, EulerStep<Real> step) {
  Workspace space = world.workspace();
  const Tracks<Real> tracks{model,
                            world,
                            space.take<JointTrack<Real>>(model.joints),
                            space.take<TreeTrack<Real>>(model.trees.size),
                            space.take<BodyLoad<Real>>(model.bodies.size),
                            step.unresolved ? step.rows : 0};
  SubstepControl<Real> control(step.unresolved, start_tracks(team, tracks, step));
  DROVES_DO_NOT_UNROLL
  while (team.any_in_step(control.busy())) {
    const bool accept = control.judge(try_substep(team, tracks, control.next()));
    tracks.for_all(
        team, [&](int /*j*/, JointTrack<Real>& track, bool /*chosen*/) { track.path.end_substep(accept); },
        [&](int /*t*/, int /*first_dof*/, TreeTrack<Real>& track) { track.path.end_substep(accept); });
  }
  end_tracks(team, tracks, step.shifted);
}

}  // namespace droves::kernels
