#pragma once

#include "kernels/solver/contact_row.hpp"

// Rigid bodies that touch in more points than they need may share their load in many ways, and a solver keeps the way
// that it has. Real ones yield a little, which spreads it. That matters once they slip: pinched at one corner alone, a
// block would swing out of fingers that could hold it. So the warm start of two bodies that slip is evened out, and the
// solver restores only as much of the difference as their balance needs.
namespace droves::kernels {

/// Calls `work(row)` for each contact of row i's two bodies, which are among the rows around it.
template <class Real, class Work>
DROVES_INLINE void for_each_contact_beside(const World<Real>& world, int rows, int i, Work work) {
  constexpr int neighbours = 4;
  const Row<Real>& own = world.row(i);
  DROVES_DO_NOT_UNROLL
  for (int k = larger(i - neighbours, 0); k < smaller(i + neighbours + 1, rows); ++k) {
    const Row<Real>& other = world.row(k);
    if (other.core.kind == RowKind::contact && other.body == own.body && other.other_body == own.other_body)
      work(other);
  }
}

/// Reads the built rows, whose `earlier_impulse` is still their warm start, and changes their impulses. Returns synced.
template <class Team, class Real>
DROVES_INLINE void share_loads(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  constexpr Real slipping_speed = Real(1e-3);  // [m/s]
  const Real landing_speed = correction_share<Real> * soft_landing<Real> * model.inverse_h;
  const auto touches = [&](const RowCore<Real>& core) {
    return core.earlier_impulse.x > 0 || abs(core.contact.bias.x) < landing_speed;
  };
  for_each(team, rows, [&](int i) {
    Row<Real>& row = world.row(i);
    if (row.core.kind != RowKind::contact || !joins_moving_trees(model, row) || !touches(row.core)) return;
    Vec3<Real> sum{};
    Real count = 0;
    bool slips = false;
    for_each_contact_beside(world, rows, i, [&](const Row<Real>& other) {
      sum = sum + other.core.earlier_impulse;
      count += touches(other.core) ? 1 : 0;
      slips |= other.core.earlier_impulse.x > 0 && tangential(other.core.contact.bias) > slipping_speed;
    });
    if (slips)
      row.core.impulse = where_yielding(sum * (1 / count), row.core.contact.normal_mass, row.core.contact.tangent_mass);
  });
  team.sync();
}

}  // namespace droves::kernels
