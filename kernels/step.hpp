#pragma once

#include "kernels/collision/ground.hpp"
#include "kernels/collision/pairs.hpp"
#include "kernels/collision/terrain.hpp"
#include "kernels/dynamics/body_loads.hpp"
#include "kernels/dynamics/four_chains.hpp"
#include "kernels/dynamics/integrate.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/dynamics/whirl.hpp"
#include "kernels/episode/control.hpp"
#include "kernels/episode/sequence.hpp"
#include "kernels/sensors/sensors.hpp"
#include "kernels/solver/admm.hpp"
#include "kernels/solver/build_rows.hpp"
#include "kernels/solver/equalities.hpp"
#include "kernels/solver/gauss_seidel.hpp"
#include "kernels/solver/parallel_rows.hpp"

namespace droves::kernels {

/// What a team knows of its world from step to step, in all lanes.
template <class Real>
struct Progress {
  Counters counters;
  std::uint32_t status;
  bool running;  ///< otherwise the world gets no rows and a dv that means nothing, and is left as it is
  bool last;     ///< this is the launch's last step
  Real residual;
  int rows;
};

template <Tier tier, class Team, class Real>
DROVES_INLINE void collide(Team team, const Model<Real>& model, const World<Real>& world, bool running, int& rows) {
  if constexpr (tier >= Tier::scene) {
    if (model.terrain.exists()) collide_with_terrain(team, model, world, running, rows);
  }
  if (tier < Tier::scene || !model.terrain.exists()) collide_with_ground<tier>(team, model, world, running, rows);
  if constexpr (tier >= Tier::scene) collide_pairs(team, model, world, running, rows);
}

template <Tier tier, class Team, class Real>
DROVES_INLINE void solve_rows(Team team, const Model<Real>& model, const World<Real>& world, int first_plain,
                              int rows) {
  if constexpr (tier == Tier::general) {
    if (model.solver == Solver::admm) return admm(team, model, world, rows);
    if (model.parallel_rows) return parallel_gauss_seidel(team, model, world, rows);
  }
  gauss_seidel<tier>(team, model, world, first_plain, rows);
}

/// Finds this step's dv, and leaves it in `w`. It changes nothing but scratch, so it can be repeated.
template <Tier tier, class Team, class Real>
DROVES_INLINE void solve_velocities(Team team, const Model<Real>& model, const World<Real>& world, bool first_attempt,
                                    Progress<Real>& progress) {
  int rows = 0;
  if (first_attempt) team.let_others_catch_up();
  move_bodies(team, model, world);
  apply_joints(team, model, world, progress.running, first_attempt, progress.counters.warm_starts, rows);
  collide<tier>(team, model, world, progress.running, rows);
  if constexpr (tier >= Tier::mesh) measure_loops(team, model, world);
  team.sync();  // the loads overwrite the motions
  if (first_attempt) team.let_others_catch_up();
  body_loads(team, model, world, /*stepping=*/true);
  factorize_for_step(team, model, world);
  if constexpr (tier >= Tier::mesh) impose_equalities(team, model, world);
  const int first_plain = build_rows<tier>(team, model, world, rows, progress.counters.warm_starts);
  solve_rows<tier>(team, model, world, first_plain, rows);
  if (first_attempt) team.let_others_catch_up();
  progress.residual = finish_rows<tier>(team, model, world, rows, /*with_residual=*/progress.last);
  back_substitute(team, model, world);
  progress.rows = rows;
}

/// Advances the state in the scratch by one step. A world that fails stops running. Returns synced.
template <Tier tier, class Team, class Real>
DROVES_INLINE void step(Team team, const Model<Real>& model, const World<Real>& world, bool with_drives,
                        Progress<Real>& progress) {
  // Solved again if a joint passed a bound that was not watched. For the other teams in step that repeats their result.
  for (bool first_attempt = true, passed = true; passed; first_attempt = false) {
    solve_velocities<tier>(team, model, world, first_attempt, progress);
    passed = team.any_in_step(progress.running && watch_passed_bounds(team, model, world));
  }
  if (!change_is_sane(team, model, world) && progress.running) {
    progress.status |= status::diverged;
    progress.running = false;
  }
  if (with_drives) report_drives(team, model, world, progress.running, progress.rows);

  const int pushed = remember(team, world, progress.running ? progress.rows : 0);
  progress.counters.warm_starts = smaller(pushed, world.batch().warm_capacity);
  if (pushed > progress.counters.warm_starts) progress.status |= status::crowded;
  const bool whirling = progress.running && will_whirl(team, model, world);
  const bool any_whirls = team.any_in_step(whirling);
  if (any_whirls) [[unlikely]]
    foresee_momenta(team, model, world);
  if (progress.running) integrate<tier>(team, model, world, progress.rows);
  team.sync();
  if (any_whirls) [[unlikely]]
    restore_momenta(team, model, world, team.any(whirling));
}

/// Takes some steps in a world, which stays in the scratch meanwhile.
template <class Real, Tier tier = Tier::general>
struct StepJob {
  int steps;
  bool with_control;
  Sensors<Real> sensors;
  int steps_before, steps_after;  ///< in other launches of the same call, for the sensors
  Sequence<Real> sequence;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    if (!team.any_in_step(world.present() && world.batch().status[world.index()] < stopped)) return;
    Progress<Real> progress{world.counters(), load_checked(team, model, world), false, false, 0, 0};
    const bool senses = tier >= Tier::mesh && sensors.any();
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < steps; ++i) {
      progress.status |= sequence.before_step(team, model, world, i);
      progress.running = world.present() && progress.status == 0;
      progress.last = i == steps - 1;
      if (progress.running && with_control && model.random_control)
        apply_control(team, model, world, progress.counters);
      if (tier >= Tier::mesh && progress.running && model.longest_delay > 0)
        delay_commands(team, model, world, progress.counters);
      step<tier>(team, model, world, senses, progress);
      if constexpr (tier >= Tier::mesh) {
        if (senses)
          sense_after_step(team, model, world, sensors,
                           {progress.running, progress.rows, steps_before + i, steps_before + steps + steps_after});
      }
      sequence.after_step(team, model, world, i);
    }
    if (!world.present()) return;
    store_state(team, model, world);
    if (team.lane() == 0) {
      world.counters() = progress.counters;
      world.batch().status[world.index()] = progress.status;
      world.batch().residual[world.index()] = progress.running ? progress.residual : 0;
    }
  }
};

}  // namespace droves::kernels
