#pragma once

#include "kernels/solver/relax.hpp"

// Projected block Gauss-Seidel on w = L dv. Rows take turns; the lanes share a row's entries. Sweeps carry Nesterov
// momentum, which restarts whenever a sweep changes more than the one before. (Restarting on the direction of the
// change is not enough: sliding friction is no gradient, and the impulses spiral outwards.) The result is that of a
// sweep, never of an extrapolation, so it keeps every bound.
namespace droves::kernels {

/// One lane's part of a row's Y, and of w. Its first entries stay in registers between the two uses.
template <Tier tier, class Team, class Real>
class RowShare {
 public:
  DROVES_INLINE RowShare(Team team, const Entry<Real>* entries, int count, Real* w)
      : entries_(entries + team.lane()), count_(count - team.lane()), w_(w) {
    DROVES_UNROLL
    for (int i = 0; i < held; ++i) {
      const bool used = i * Team::lanes < count_;
      held_[i] = used ? fetch(entries_[i * Team::lanes]) : Entry<Real>{};
      held_w_[i] = used ? w_[held_[i].dof] : 0;
    }
  }

  /// This lane's part of Y^T w.
  [[nodiscard]] DROVES_INLINE Vec3<Real> velocity_change() const {
    Vec3<Real> change = held_[0].y * held_w_[0];
    DROVES_UNROLL
    for (int i = 1; i < held; ++i) change = change + held_[i].y * held_w_[i];
    DROVES_DO_NOT_UNROLL
    for (int e = held * Team::lanes; may_have_more && e < count_; e += Team::lanes) {
      change = change + entries_[e].y * w_[entries_[e].dof];
    }
    return change;
  }

  /// w += Y impulse.
  DROVES_INLINE void apply(Vec3<Real> impulse) const {
    DROVES_UNROLL
    for (int i = 0; i < held; ++i) {
      if (i * Team::lanes < count_) w_[held_[i].dof] = held_w_[i] + dot(held_[i].y, impulse);
    }
    DROVES_DO_NOT_UNROLL
    for (int e = held * Team::lanes; may_have_more && e < count_; e += Team::lanes)
      w_[entries_[e].dof] += dot(entries_[e].y, impulse);
  }

 private:
  /// A row as long as a walker's is read once.
  static constexpr int held = Team::lanes == 1 || Team::lanes > walker_row_length ? 1 : walker_row_length / Team::lanes;
  static constexpr bool may_have_more = tier > Tier::walker || held* Team::lanes < walker_row_length;

  const Entry<Real>* entries_;
  int count_;
  Real* w_;
  Entry<Real> held_[held];
  Real held_w_[held];
};

template <Tier tier, class Team, class Real>
DROVES_INLINE void apply_warm_starts(Team team, const World<Real>& world, int rows, int turns) {
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < turns; ++i) {
    if (i < rows) {
      const RowCore<Real>& core = world.row(i).core;
      const RowShare<tier, Team, Real> share(team, world.entries(core.first_entry, core.entries), core.entries,
                                             world.w());
      share.apply(along_directions(core.kind, core.impulse));
    }
    team.sync();
  }
}

/// One pass over the rows, from impulses that are extrapolated by `momentum`, as w already is. Returns the sum of the
/// squares of its changes to them. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE Real sweep(Team team, const World<Real>& world, int rows, int turns, Real momentum) {
  // A team that has run out of rows relaxes its first, with no entries, and drops the result.
  const auto row_at = [&](int i) { return &world.row(i < rows ? i : 0); };
  Row<Real>* next = row_at(0);
  int first_entry = next->core.first_entry;
  int entries = next->core.entries;
  Real residual = 0;
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < turns; ++i) {
    const bool mine = i < rows;
    Row<Real>& row = *next;
    const RowShare<tier, Team, Real> share(team, world.entries(first_entry, entries), mine ? entries : 0, world.w());
    const RowCore<Real> core = fetch(row.core);
    // Where the next row's entries are is read a turn ahead, which takes a load out of the chain that each turn waits
    // on.
    next = row_at(i + 1);
    first_entry = next->core.first_entry;
    entries = next->core.entries;
    const Vec3<Real> part = share.velocity_change();
    const Vec3<Real> change{team.sum(part.x), team.sum(part.y), team.sum(part.z)};

    const Vec3<Real> start = core.impulse + (core.impulse - core.earlier_impulse) * momentum;
    const Vec3<Real> impulse = relax<tier>(world, mine ? i : 0, core, start, change);
    share.apply(along_directions(core.kind, impulse - start));
    if (mine) residual += dot(impulse - start, impulse - start);

    team.sync();  // every lane has read the row
    if (mine && team.lane() == 0) {
      row.core.impulse = impulse;
      row.core.earlier_impulse = core.impulse;
    }
    team.sync();
  }
  return residual;
}

/// Calls `sweep(momentum)` for each sweep, after extrapolating w by that momentum. Returns synced.
template <class Team, class Real, class Sweep>
DROVES_INLINE void sweep_with_momentum(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                                       Sweep sweep) {
  Real run = 0;  // sweeps since the last restart
  Real residual = boundless<Real>;
  DROVES_DO_NOT_UNROLL
  for (int pass = 0; pass < model.sweeps; ++pass) {
    const Real momentum = run > 1 ? (run - 1) / (run + 2) : 0;
    for_each(team, rows > 0 ? model.nv : 0, [&](int dof) {
      const Real w = world.w()[dof];
      if (momentum > 0) world.w()[dof] = w + (w - world.earlier_w()[dof]) * momentum;
      world.earlier_w()[dof] = w;
    });
    team.sync();
    const Real before = residual;
    residual = sweep(momentum);
    run = residual > before ? 0 : run + 1;
  }
}

/// Reads the built rows; updates their impulses and w. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE void gauss_seidel(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  const int turns = team.most(rows);
  if (turns == 0) return;
  apply_warm_starts<tier>(team, world, rows, turns);
  sweep_with_momentum(team, model, world, rows,
                      [&](Real momentum) { return sweep<tier>(team, world, rows, turns, momentum); });
}

}  // namespace droves::kernels
