#pragma once

#include "kernels/solver/relax.hpp"
#include "kernels/solver/row_share.hpp"

// Projected block Gauss-Seidel on w = L dv. Rows take turns; the lanes share a row's entries. Sweeps carry Nesterov
// momentum, which restarts whenever a sweep changes more than the one before. (Restarting on the direction of the
// change is not enough: sliding friction is no gradient, and the impulses spiral outwards.) The result is that of a
// sweep, never of an extrapolation, so it keeps every bound.
namespace droves::kernels {

/// Calls `work(i, row, share)` for `turns` rows, one after another. A team that has run out of rows gets one of
/// them again, with no entries. Returns synced.
template <Tier tier, Lying lying, class Team, class Real, class Work>
DROVES_INLINE void take_turns(Team team, const World<Real>& world, int rows, int turns, Work work) {
  Row<Real>* next = &world.template row<lying>(0);
  int first_entry = 0;
  int count = rows > 0 ? next->core.entries : 0;
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < turns; ++i) {
    Row<Real>& row = *next;
    const RowShare<tier, Team, Real> share(team, world.template entries<lying>(first_entry, count), count, world.w());
    // Where the next row's entries are is read a turn ahead, which takes a load out of the chain that each turn waits
    // on.
    first_entry = count = 0;  // a share reads one entry even so, and only the first is sure to be there
    if (i + 1 < rows) {
      next = &world.template row<lying>(i + 1);
      first_entry = next->core.first_entry;
      count = next->core.entries;
    }
    work(i, row, share);
    team.sync();
  }
}

/// One pass over the rows. Returns the sum of the squares of its changes to their impulses. Returns synced.
template <Tier tier, Lying lying, class Team, class Real>
DROVES_INLINE Real sweep(Team team, const World<Real>& world, int rows, int turns) {
  Real residual = 0;
  take_turns<tier, lying>(team, world, rows, turns,
                          [&](int i, Row<Real>& row, const RowShare<tier, Team, Real>& share) {
                            const RowCore<Real>& core = fetch_whole<lying == Lying::fast>(row.core);
                            const Vec3<Real> change = sum_over(team, share.velocity_change());
                            // Most rows are contacts, and relaxing any as one first spares those a branch that the
                            // teams take apart.
                            Vec3<Real> impulse{};
                            if (Team::lanes > 1 || core.kind == RowKind::contact) {
                              impulse = relax_contact(core.contact, core.impulse, change);
                            }
                            Vec3<Real> step = impulse - core.impulse;
                            Vec3<Real> push = step;
                            if (team.any_in_step(i < rows && core.kind != RowKind::contact)) {
                              if (i < rows && core.kind != RowKind::contact)
                                impulse = relax_other<tier>(world, i, row, core, change);
                              step = impulse - core.impulse;
                              push = along_directions(core.kind, step);
                            }
                            share.apply(push);
                            team.sync();  // every lane has read the row
                            if (i < rows) residual = residual + step.x * step.x + step.y * step.y + step.z * step.z;
                            if (i < rows && team.lane() == 0) row.core.impulse = impulse;
                          });
  return residual;
}

/// Moves w and the impulses on by `momentum` times their change in the last sweep. Returns synced.
template <class Team, class Real>
DROVES_INLINE void extrapolate(Team team, const Model<Real>& model, const World<Real>& world, int rows, Real momentum) {
  for_each(team, rows > 0 ? (model.nv + 3) / 4 : 0, [&](int i) {
    FourDofs<Real>& earlier = reinterpret_cast<FourDofs<Real>*>(world.earlier_w())[i];
    FourDofs<Real>& now = reinterpret_cast<FourDofs<Real>*>(world.w())[i];
    const FourDofs<Real> w = fetch(now);
    if (momentum > 0) {
      const FourDofs<Real> before = fetch(earlier);
      now = {w.first + (w.first - before.first) * momentum, w.last + (w.last - before.last) * momentum};
    }
    earlier = w;
  });
  for_each(team, rows, [&](int i) {
    RowCore<Real>& core = world.row(i).core;
    const Vec3<Real> impulse = core.impulse;
    core.impulse = impulse + (impulse - core.earlier_impulse) * momentum;
    core.earlier_impulse = impulse;
  });
  team.sync();
}

/// Calls `sweep()` for each sweep, after extrapolating. Returns synced.
template <class Team, class Real, class Sweep>
DROVES_INLINE void sweep_with_momentum(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                                       Sweep sweep) {
  Real run = 0;  // sweeps since the last restart
  Real residual = boundless<Real>;
  DROVES_DO_NOT_UNROLL
  for (int pass = 0; pass < model.sweeps; ++pass) {
    // The first two sweeps have no momentum, and the third looks back only to the start of the second.
    if (pass > 0) extrapolate(team, model, world, rows, run > 1 ? (run - 1) / (run + 2) : 0);
    const Real before = residual;
    residual = sweep();
    run = residual > before ? 0 : run + 1;
  }
}

/// Reads the built rows; updates their impulses and w. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE void gauss_seidel(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  const int turns = team.most(rows);
  if (turns == 0) return;
  take_turns<tier, Lying::anywhere>(team, world, rows, turns, [](int /*i*/, const Row<Real>& row, const auto& share) {
    share.apply(along_directions(row.core.kind, row.core.impulse));  // the warm starts
  });
  // Shared memory is quicker to reach by its own instructions.
  const bool all_fast = Team::lanes > 1 && tier < Tier::general && !team.any_in_step(world.spills(rows));
  sweep_with_momentum(team, model, world, rows, [&] {
    return all_fast ? sweep<tier, Lying::fast>(team, world, rows, turns)
                    : sweep<tier, Lying::anywhere>(team, world, rows, turns);
  });
}

}  // namespace droves::kernels
