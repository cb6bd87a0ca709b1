#pragma once

#include "kernels/solver/gauss_seidel.hpp"

// Gauss-Seidel for a world of many trees. Rows that share no tree get the same colour, and a lane each. The colours
// follow from the order of the rows alone, so the result does not depend on the number of lanes.
namespace droves::kernels {

/// Rows for which no colour is left have this one, and take turns.
inline constexpr int last_colour = 64;

/// Room for two numbers a row.
template <class Real>
DROVES_INLINE int* row_order(const World<Real>& world) {
  return reinterpret_cast<int*>(world.workspace().slow);
}

/// Lists the rows by colour in the workspace, with each colour's start in `colour_starts`, by one lane.
template <class Real>
DROVES_INLINE void colour_rows(const Model<Real>& model, const World<Real>& world, int rows) {
  int* order = row_order(world);
  int* colour_of = order + rows;
  int* starts = world.colour_starts();
  for (int t = 0; t < model.trees.size; ++t) world.colours(t) = 0;
  for (int c = 0; c <= last_colour + 1; ++c) starts[c] = 0;
  for (int i = 0; i < rows; ++i) {
    const int first = colour_of[i] & 0xFFFF;
    const int second = colour_of[i] >> 16;
    const std::uint64_t taken = world.colours(first) | world.colours(second);
    const std::uint64_t bit = ~taken & (taken + 1);
    world.colours(first) |= bit;
    world.colours(second) |= bit;
    colour_of[i] = count_ones(bit - 1);
    ++starts[colour_of[i]];
  }
  for (int c = 1; c <= last_colour + 1; ++c) starts[c] += starts[c - 1];
  for (int i = rows - 1; i >= 0; --i) order[--starts[colour_of[i]]] = i;
}

/// Calls `work(row)` for all rows, those of a colour at once. Returns synced.
template <class Team, class Real, class Work>
DROVES_INLINE void for_each_by_colour(Team team, const World<Real>& world, int rows, Work work) {
  const int* order = row_order(world);
  const int* starts = world.colour_starts();
  DROVES_DO_NOT_UNROLL
  for (int colour = 0; colour <= last_colour && team.any_in_step(starts[colour] < rows); ++colour) {
    const int first = starts[colour] + (colour < last_colour ? team.lane() : 0);
    const int end = colour < last_colour || team.lane() == 0 ? smaller(starts[colour + 1], rows) : 0;
    DROVES_DO_NOT_UNROLL
    for (int k = first; k < end; k += colour < last_colour ? Team::lanes : 1) work(order[k]);
    team.sync();
  }
}

/// Reads the built rows; updates their impulses and w. Returns synced.
template <class Team, class Real>
DROVES_INLINE void parallel_gauss_seidel(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                                         Settling<Real>& settling) {
  // A row's two trees, for the one lane that colours. A body that cannot move joins nothing.
  int* trees_of = row_order(world) + rows;
  for_each(team, rows, [&](int i) {
    const Row<Real>& row = world.row(i);
    const bool other_moves = row.other_body != none && model.bodies[row.other_body].depth > 0;
    trees_of[i] = model.bodies[row.body].tree | model.bodies[other_moves ? row.other_body : row.body].tree << 16;
  });
  team.sync();
  if (team.lane() == 0) colour_rows(model, world, rows);
  team.sync();

  for_each_by_colour(team, world, rows,
                     [&](int i) { apply_impulse(world, world.row(i).core, world.row(i).core.impulse); });
  sweep_with_momentum<Residence::anywhere>(team, model, world, rows, settling, [&](int live_rows) {
    SweepChange<Real> changed;
    for_each_by_colour(team, world, live_rows, [&](int i) {
      Row<Real>& row = world.row(i);
      const RowCore<Real> core = fetch(row.core);
      const Vec3<Real> change = velocity_change(world, core);
      const Vec3<Real> impulse = relax_row(world, i, core, row.range, change);
      const Vec3<Real> step = impulse - core.impulse;
      if (!within(step, Real(0))) apply_impulse(world, core, step);
      changed = {changed.squares + dot(step, step), larger(changed.residual, speed_of_step(core, step))};
      row.core.impulse = impulse;
    });
    return SweepChange<Real>{team.sum(changed.squares), team.largest(changed.residual)};
  });
}

}  // namespace droves::kernels
