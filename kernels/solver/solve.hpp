#pragma once

#include "kernels/solver/admm.hpp"
#include "kernels/solver/build_rows.hpp"
#include "kernels/solver/gauss_seidel.hpp"
#include "kernels/solver/load_sharing.hpp"
#include "kernels/solver/parallel_rows.hpp"
#include "kernels/solver/push_out.hpp"

namespace droves::kernels {

/// What the solver leaves of a step beside dv, in all lanes.
template <class Real>
struct Solution {
  int rows = 0;
  Real residual = 0;  ///< if it was asked for
  bool settled = true;
  bool shifted = false;  ///< World::shift is valid
};

/// Gauss-Seidel, and then ADMM for what that leaves. `tolerance` may be 0, for what the rows' activity allows. Returns
/// whether they have settled.
template <class Team, class Real>
DROVES_INLINE bool solve_rows(Team team, const Model<Real>& model, const World<Real>& world,
                              const BuiltRows<Real>& built, int rows, Real tolerance) {
  constexpr int most_sweeps = 24;
  constexpr int most_iterations = 100;  // of the second stage
  Settling<Real> settling(model, rows > 0, built.activity, tolerance, most_sweeps);
  if (!Team::in_shared_memory && model.parallel_rows) {
    parallel_gauss_seidel(team, model, world, rows, settling);
  } else {
    gauss_seidel(team, model, world, built.first_short_contact, rows, settling);
  }
  const bool goes_on = model.solver != Solver::pgs && !settling.settled();
  if (!team.any_in_step(goes_on)) [[likely]]
    return settling.settled();
  const bool automatic = model.solver == Solver::automatic;
  const AdmmTask<Real> task{
      goes_on ? rows : 0, automatic ? most_iterations : model.iterations, {.all = !automatic, .tolerance = tolerance}};
  const bool settled = admm(team, model, world, world.workspace_beside(rows), task);
  return goes_on ? settled : settling.settled();
}

/// Solves the built rows for w, and then, in the few steps that have overlaps, for the world's shift. Returns synced.
template <class Team, class Real>
DROVES_INLINE Solution<Real> solve_constraints(Team team, const Model<Real>& model, const World<Real>& world,
                                               const BuiltRows<Real>& built, int rows, bool first_attempt,
                                               bool with_residual) {
  Solution<Real> solution{.rows = rows, .shifted = built.overlaps};
  // A fixed number of sweeps would not restore the balance.
  const bool shares = model.solver != Solver::pgs && built.activity.stacked_rows > 0;
  if (team.any_in_step(shares)) share_loads(team, model, world, shares ? rows : 0);
  const int overlapping_rows = built.overlaps ? rows : 0;
  // A loop, so that one copy of the solver's code serves both.
  DROVES_DO_NOT_UNROLL
  for (bool pushing = false;; pushing = true) {
    const bool settled = solve_rows(team, model, world, built, pushing ? overlapping_rows : rows,
                                    pushing ? push_out_tolerance(model) : 0);
    if (pushing) [[unlikely]]
      break;
    solution.settled = settled;
    if (first_attempt) team.let_others_catch_up();
    solution.residual = finish_rows(team, model, world, rows, with_residual);
    if (!team.any_in_step(built.overlaps)) [[likely]]
      return solution;
    begin_push_out(team, model, world, overlapping_rows);
  }
  end_push_out(team, model, world, overlapping_rows);
  return solution;
}

}  // namespace droves::kernels
