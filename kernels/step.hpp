#pragma once

#include "kernels/collision/ground.hpp"
#include "kernels/collision/spheres.hpp"
#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/cholesky.hpp"
#include "kernels/dynamics/integrate.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/episode/control.hpp"
#include "kernels/episode/state.hpp"
#include "kernels/solver/build_rows.hpp"
#include "kernels/solver/equalities.hpp"
#include "kernels/solver/gauss_seidel.hpp"

namespace droves::kernels {

/// Finds this step's dv, leaves it in `w`, and returns the number of rows. It changes nothing but scratch, so it can
/// be repeated. A world that is not `running` gets no rows, and a dv that means nothing.
template <Tier tier, class Team, class Real>
DROVES_INLINE int solve_velocities(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                   bool first_attempt, int warm_starts) {
  int rows = 0;
  forward_kinematics(team, model, world);
  apply_joints(team, model, world, running, first_attempt, warm_starts, rows);
  collide_with_ground<tier>(team, model, world, running, rows);
  if constexpr (tier == Tier::full) collide_spheres(team, model, world, running, rows);
  team.sync();  // the loads overwrite the motions
  body_loads(team, model, world, /*coasting=*/true);
  factorize(team, model, world, model.h);
  if constexpr (tier == Tier::full) impose_equalities(team, model, world);
  build_rows<tier>(team, model, world, rows, warm_starts);
  gauss_seidel(team, model, world, rows);
  move_anchors(team, model, world, rows);
  back_substitute(team, model, world);
  return rows;
}

/// Advances the state in the scratch by one step, and returns the status bits that this sets. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE std::uint32_t step(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                 int& warm_starts) {
  // Solved again if a joint passed a bound that was not watched. For the other teams in step that repeats their result.
  int rows = 0;
  for (bool first_attempt = true, passed = true; passed; first_attempt = false) {
    rows = solve_velocities<tier>(team, model, world, running, first_attempt, warm_starts);
    passed = team.any_in_step(running && watch_passed_bounds(team, model, world));
  }

  const bool advances = change_is_sane(team, model, world) && running;
  const int pushed = remember(team, world, advances ? rows : 0);
  warm_starts = smaller(pushed, world.batch().warm_capacity);
  if (advances) integrate<tier>(team, model, world, rows);
  team.sync();
  if (running && !advances) return status::diverged;
  return pushed > warm_starts ? status::crowded : 0;
}

/// Takes some steps in a world, which stays in the scratch meanwhile.
template <class Real, Tier tier = Tier::full>
struct StepJob {
  int steps;
  bool with_control;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    Counters counters = world.counters();
    std::uint32_t bits = load_checked(team, model, world);
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < steps; ++i) {
      const bool running = world.present() && bits == 0;
      if (running && with_control && model.random_control) apply_control(team, model, world, counters);
      bits |= step<tier>(team, model, world, running, counters.warm_starts);
    }
    if (!world.present()) return;
    store_state(team, model, world);
    if (team.lane() == 0) {
      world.counters() = counters;
      world.batch().status[world.index()] = bits;
    }
  }
};

}  // namespace droves::kernels
