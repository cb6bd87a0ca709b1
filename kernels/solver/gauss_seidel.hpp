#pragma once

#include "kernels/solver/relax.hpp"
#include "kernels/solver/row_turns.hpp"
#include "kernels/solver/settling.hpp"

// Projected block Gauss-Seidel on w = L dv. Rows take turns; the lanes share a row's entries. Sweeps carry Nesterov
// momentum, which restarts whenever a sweep changes more than the one before. (Restarting on the direction of the
// change is not enough: sliding friction is no gradient, and the impulses spiral outwards.) The result is that of a
// sweep, never of an extrapolation, so it keeps every bound.
namespace droves::kernels {

/// How many turns the teams in step take over their rows.
struct Turns {
  int mixed;  ///< the first ones, after which all rows are short contacts
  int all;
};

/// The impulse of row i, of any kind, after one relaxation. `core` is a copy of the row's, which may hold nonsense
/// unless it is `mine`.
template <class Team, class Real>
DROVES_INLINE Vec3<Real> relax_any(const World<Real>& world, int i, bool mine, const Row<Real>& row,
                                   const RowCore<Real>& core, Vec3<Real> change) {
  if constexpr (Team::lanes == 1) {
    return relax_row(world, i, core, row.range, change);
  }
  // Side by side the two take little longer than one, and the teams do not part at a branch.
  const Vec3<Real> as_contact = relax_contact(core.contact, core.impulse, change);
  const Vec3<Real> as_joint = relax_joint(core.joint, row.range, core.impulse, change.x);
  if (mine && core.kind == RowKind::spin) return relax_row(world, i, core, row.range, change);
  return core.kind == RowKind::contact ? as_contact : as_joint;
}

/// One pass over the rows. Returns synced.
template <Residence residence, class Team, class Real>
DROVES_INLINE SweepChange<Real> sweep(Team team, const World<Real>& world, int rows, Turns turns,
                                      RowTurns<residence, Team, Real> order) {
  using OwnCore = std::conditional_t<Team::lanes == 1, const RowCore<Real>&, RowCore<Real>>;
  SweepChange<Real> changed;
  const auto relax = [&]<bool mixed>(std::bool_constant<mixed> /*kinds*/) {
    return [&](int i, Row<Real>& row, const RowShare<Team, Real>& share) {
      const OwnCore core = fetch_whole<residence == Residence::fast>(row.core);
      const Vec3<Real> part = share.template velocity_change<mixed>();
      team.sync();  // every lane has its copy
      const Vec3<Real> change = sum_over(team, part);
      const Vec3<Real> impulse = mixed ? relax_any<Team>(world, i, i < rows, row, core, change)
                                       : relax_contact(core.contact, core.impulse, change);
      const Vec3<Real> step = impulse - core.impulse;
      const Real speed = mixed ? speed_of_step(core, step)
                               : speed_of_contact_step(core.contact.normal_mass, core.contact.tangent_mass, step);
      if (i < rows)
        changed = {changed.squares + step.x * step.x + step.y * step.y + step.z * step.z,
                   larger(changed.residual, speed)};
      if (i < rows && team.lane() == 0) row.core.impulse = impulse;
      share.template apply<mixed>(mixed ? along_directions(core.kind, step) : step);
    };
  };
  order.take(team, world, turns.mixed, relax(std::true_type{}));
  order.take(team, world, turns.all, relax(std::false_type{}));
  return changed;
}

/// Moves w and the impulses on by `momentum` times their change in the last sweep. Returns synced.
template <Residence residence, class Team, class Real>
DROVES_INLINE void extrapolate(Team team, const Model<Real>& model, const World<Real>& world, int rows, Real momentum) {
  for_each(team, rows > 0 ? (model.nv + 3) / 4 : 0, [&](int i) {
    FourDofs<Real>& earlier = reinterpret_cast<FourDofs<Real>*>(world.earlier_w())[i];
    FourDofs<Real>& now = reinterpret_cast<FourDofs<Real>*>(world.w())[i];
    const FourDofs<Real> w = fetch(now);
    const FourDofs<Real> before = fetch(earlier);
    const FourDofs<Real> ahead{w.first + (w.first - before.first) * momentum,
                               w.last + (w.last - before.last) * momentum};
    if (momentum > 0) now = ahead;
    earlier = w;
  });
  for_each(team, rows, [&](int i) {
    RowCore<Real>& core = world.template row<residence>(i).core;
    const Vec3<Real> impulse = core.impulse;
    core.impulse = impulse + (impulse - core.earlier_impulse) * momentum;
    core.earlier_impulse = impulse;
  });
  team.sync();
}

/// Calls `sweep(rows)` until all teams in step have ended their sweeps, and extrapolates in between. A team that has
/// ended gives no rows. Returns synced.
template <Residence residence, class Team, class Real, class Sweep>
DROVES_INLINE void sweep_with_momentum(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                                       Settling<Real>& settling, Sweep sweep) {
  Momentum<Real> momentum;
  DROVES_DO_NOT_UNROLL
  for (bool more = team.any_in_step(settling.sweeping()); more;) {
    const SweepChange<Real> changed = sweep(settling.sweeping() ? rows : 0);
    const Real factor = momentum.after_sweep(changed.squares);
    settling.after_sweep(changed.residual);
    more = team.any_in_step(settling.sweeping());

    if (more) extrapolate<residence>(team, model, world, settling.sweeping() ? rows : 0, factor);
  }
}

template <Residence residence, class Team, class Real>
DROVES_INLINE void sweep_rows(Team team, const Model<Real>& model, const World<Real>& world, int first_short_contact,
                              int rows, Settling<Real>& settling) {
  RowTurns<residence, Team, Real>(team, world, rows)
      .take(team, world, team.most(rows), [](int /*i*/, const Row<Real>& row, const auto& share) {
        share.template apply</*may_be_long=*/true>(along_directions(row.core.kind, row.core.impulse));
      });
  sweep_with_momentum<residence>(team, model, world, rows, settling, [&](int live_rows) {
    const Turns turns{team.most(smaller(first_short_contact, live_rows)), team.most(live_rows)};
    return sweep(team, world, live_rows, turns, RowTurns<residence, Team, Real>(team, world, live_rows));
  });
}

/// Reads the built rows, which are short contacts from `first_short_contact` on; updates their impulses and w. Returns
/// synced.
template <class Team, class Real>
DROVES_INLINE void gauss_seidel(Team team, const Model<Real>& model, const World<Real>& world, int first_short_contact,
                                int rows, Settling<Real>& settling) {
  if (!team.any_in_step(rows > 0)) return;
  // Shared memory is quicker to reach by its own instructions.
  if (Team::in_shared_memory && !team.any_in_step(world.spills(rows))) {
    sweep_rows<Residence::fast>(team, model, world, first_short_contact, rows, settling);
  } else {
    sweep_rows<Residence::anywhere>(team, model, world, first_short_contact, rows, settling);
  }
}

}  // namespace droves::kernels
