#pragma once

#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/warm_start.hpp"

// A team's pass over the joints, before and after the solve.
namespace droves::kernels {

template <class Real, class Source>
DROVES_INLINE Drive<Real> drive_in(const Model<Real>& model, const Source& world, int joint,
                                   const JointSettings<Real>& settings) {
  return drive_of(model, settings, world.joint(joint),
                  command_in(model, world, world.batch().applied, joint, settings.kd));
}

/// Writes the diagonal and the right-hand side, and opens the joints' rows. On a first attempt it chooses the bounds to
/// watch. Does not sync.
template <class Team, class Real>
DROVES_INLINE void apply_joints(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                bool first_attempt, int warm_starts, int& rows) {
  for_each(team, model.nv - model.joints, [&](int i) { world.right_side()[model.joints + i] = 0; });
  for_each_together(team, running ? model.joints : 0, model.joints, [&](int index, bool mine) {
    const int j = mine ? index : 0;
    const JointSettings<Real> settings = fetch(world.value(model.values.settings, j));
    const JointState<Real> state = world.joint(j);
    Drive<Real> drive{};
    JointWatch<Real> watch{};
    if (mine) {
      drive = drive_in(model, world, j, settings);
      const auto last_impulse = [&](bool /*wanted*/) {
        return recall(world, warm_starts, RowId::of_joint(j)).impulse.x;
      };
      watch = first_attempt ? JointWatch<Real>{drive_is_likely_bound(settings, state.velocity, drive, last_impulse),
                                               limit_is_near(model, settings, state)}
                            : world.watch(j);
      world.watch(j) = watch;
      const JointLoad<Real> load = joint_load(model, settings, state, drive, watch.drive);
      world.diagonal(j) = load.diagonal;
      world.right_side()[j] = load.impulse;
    }
    const bool opens = mine && needs_row(settings, watch);
    const int slot = team.claim_if(opens, rows);
    if (!opens) return;
    Row<Real> row{};
    row.core.kind = RowKind::joint;
    row.core.joint = joint_terms(model, settings, state.velocity, drive, watch.drive);
    row.range = joint_range(model, settings, state.position, drive);
    row.body = static_cast<std::int16_t>(j);
    row.other_body = none;
    row.id = RowId::of_joint(j);
    world.row(slot) = row;
  });
}

/// Starts to watch the bounds that dv passes. Returns whether this lane found any. Does not sync.
template <class Team, class Real>
DROVES_INLINE bool watch_passed_bounds(Team team, const Model<Real>& model, const World<Real>& world) {
  bool found = false;
  for_each(team, model.joints, [&](int j) {
    const JointSettings<Real> settings = fetch(world.value(model.values.settings, j));
    found |= watch_if_passed(model, settings, world.joint(j), drive_in(model, world, j, settings), world.dv()[j],
                             world.watch(j));
  });
  return found;
}

}  // namespace droves::kernels
