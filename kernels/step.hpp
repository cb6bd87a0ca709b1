#pragma once

#include "kernels/collision/ground.hpp"
#include "kernels/collision/meshes.hpp"
#include "kernels/collision/pairs.hpp"
#include "kernels/collision/surge.hpp"
#include "kernels/collision/terrain.hpp"
#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/flight.hpp"

#include "kernels/dynamics/integrate.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/dynamics/substeps.hpp"
#include "kernels/episode/control.hpp"
#include "kernels/episode/sequence.hpp"

#include "kernels/solver/equalities.hpp"
#include "kernels/solver/joints.hpp"
#include "kernels/solver/solve.hpp"
#include "kernels/study/watched_steps.hpp"

namespace droves::kernels {

/// What a team knows of its world from step to step, in all lanes.
template <class Real>
struct Progress {
  Counters counters;
  Real euler_error;
  std::uint32_t status = 0;
  bool running = false;     ///< otherwise the world gets no rows and a dv that means nothing, and is left as it is
  bool last = false;        ///< this is the launch's last step
  bool flying = false;      ///< some tree is in flight
  int unsettled_steps = 0;  ///< in this launch
};

template <class Team, class Real>
DROVES_INLINE void collide(Team team, const Model<Real>& model, const World<Real>& world, bool running, int& rows) {
  if (model.terrain.exists()) {
    collide_with_terrain(team, model, world, running, rows);
  } else {
    collide_with_ground(team, model, world, running, rows);
  }
  collide_pairs(team, model, world, running, rows);
  collide_with_meshes(team, model, world, running, rows);
}

/// Finds this step's dv. It changes nothing but scratch, so it can be repeated.
template <class Team, class Real>
DROVES_INLINE Solution<Real> solve_velocities(Team team, const Model<Real>& model, const World<Real>& world,
                                              bool first_attempt, const Progress<Real>& progress) {
  int rows = 0;
  if (first_attempt) team.let_others_catch_up();
  world.poison(team, /*at_start=*/true);
  forward_kinematics(team, model, world, /*stepping=*/true);
  if (!first_attempt) move_by_surges(team, model, world);
  apply_joints(team, model, world, progress.running, first_attempt, progress.counters.warm_starts, rows);
  const int joint_rows = rows;
  collide(team, model, world, progress.running, rows);
  measure_loops(team, model, world);
  team.sync();  // the loads overwrite the motions
  if (first_attempt) team.let_others_catch_up();
  body_loads(team, model, world, /*stepping=*/true);
  factorize(team, model, world, model.h);
  world.poison(team, /*at_start=*/false);
  impose_equalities(team, model, world, [&](const Mimic<Real>& mimic) { return mimic_bias(model, world, mimic); });
  const BuiltRows<Real> built = build_rows(team, model, world, joint_rows, rows, progress.counters.warm_starts);
  const Solution<Real> solution =
      solve_constraints(team, model, world, built, rows, first_attempt, /*with_residual=*/progress.last);
  back_substitute(team, model, world);
  return solution;
}

/// Solves again while a joint passes a bound that was not watched, or a tree leaves the path that was foreseen. For the
/// other teams in step that repeats their result.
template <class Team, class Real>
DROVES_INLINE Solution<Real> solve_step(Team team, const Model<Real>& model, const World<Real>& world,
                                        const Progress<Real>& progress) {
  if (team.lane() == 0) world.surged() = false;
  Solution<Real> solution;
  for (int attempt = 0, again = 1; again != 0; ++attempt) {
    solution = solve_velocities(team, model, world, attempt == 0, progress);
    bool found = progress.running && watch_passed_bounds(team, model, world);
    if (model.obstacles && attempt < most_surges) found |= watch_surges(team, model, world, progress.running);
    again = team.any_in_step(found) ? 1 : 0;
  }
  return solution;
}

/// Advances the state in the scratch by one step. A world that fails stops running. Returns synced.
template <class Team, class Real>
DROVES_INLINE Solution<Real> step(Team team, const Model<Real>& model, const World<Real>& world,
                                  Progress<Real>& progress) {
  const Solution<Real> solution = solve_step(team, model, world, progress);
  progress.flying = note_touches(team, model, world, progress.running, solution.rows, solution.shifted);
  const bool unresolved = is_unresolved(team, model, world, progress.running, progress.flying, progress.euler_error);
  const bool any_unresolved = team.any_in_step(unresolved);
  if (any_unresolved) [[unlikely]]
    take_substeps(team, model, world,
                  EulerStep<Real>{unresolved, solution.shifted, solution.rows, progress.euler_error});
  if (!change_is_sane(team, model, world) && progress.running) {
    progress.status |= status::diverged;
    progress.running = false;
  }
  const bool shifted = solution.shifted || unresolved;
  Real* const kept_change = progress.running && progress.last ? world.batch().velocity_change : nullptr;
  for_each(team, kept_change == nullptr ? 0 : model.nv,
           [&](int dof) { world.slice(kept_change, model.nv)[dof] = world.dv()[dof]; });

  const int pushed = remember(team, world, progress.running ? solution.rows : 0);
  progress.counters.warm_starts = smaller(pushed, world.batch().warm_capacity);
  if (pushed > progress.counters.warm_starts) progress.status |= status::crowded;
  if (progress.running && !solution.settled) ++progress.unsettled_steps;
  if (progress.running) integrate(team, model, world, solution.rows, shifted, progress.flying);
  team.sync();
  // The next step would correct it, but a tree that takes substeps may be so fast that one step's error shows.
  if (any_unresolved && world.batch().flights != nullptr) [[unlikely]]
    keep_flights(team, model, world, unresolved && progress.running && progress.flying, Real(0));
  return solution;
}

/// Takes some steps in a world, which stays in the scratch meanwhile.
template <class Real>
struct StepJob {
  int steps;
  bool with_control;
  Sequence<Real> sequence{};
  WatchedSteps<Real> watched{};  ///< only for the limb mapping, as a launch is cheap beside the step of a team
  bool begun = false;  ///< the limb mapping has given the step its commands and kept its flight, and hands it over

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    if (!team.any_in_step(world.present() && world.batch().status[world.index()] < stopped)) return;
    Progress<Real> progress{.counters = world.counters(), .euler_error = world.batch().euler_error[world.index()]};
    progress.status = load_checked(team, model, world);
    progress.flying = any_in_flight(team, model, world);
    Real residual = 0;

    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < steps; ++i) {
      progress.status |= sequence.before_step(team, model, world, i);
      progress.running = world.present() && progress.status == 0;
      progress.last = i == steps - 1;
      if (progress.running && !begun) give_commands(team, model, world, with_control, progress.counters);
      const bool flies = progress.running && progress.flying && !begun;
      if (team.any_in_step(flies)) keep_flights(team, model, world, flies, model.h);
      residual = step(team, model, world, progress).residual;
      sequence.after_step(team, model, world, i);
    }
    if (!world.present()) return;
    store_state(team, model, world);
    if (team.lane() == 0) {
      world.counters() = progress.counters;
      world.batch().status[world.index()] = progress.status;
      world.batch().residual[world.index()] = progress.running ? residual : 0;
      world.batch().euler_error[world.index()] = progress.euler_error;
      if (progress.unsettled_steps > 0) world.batch().unsettled_steps[world.index()] += progress.unsettled_steps;
    }
  }
};

/// The step that the limb mapping hands over.
template <class Real>
DROVES_INLINE StepJob<Real> handed_step() {
  return {.steps = 1, .with_control = false, .begun = true};
}

}  // namespace droves::kernels
