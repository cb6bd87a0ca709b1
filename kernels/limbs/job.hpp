#pragma once

#include "kernels/limbs/step.hpp"
#include "kernels/step.hpp"

// The limb mapping: the step of a robot that is a trunk with limbs, with a lane for each limb. It uses the formulas of
// the team mapping (kernels/step.hpp), and hands the rare step that it cannot take over to that.
namespace droves::kernels {

/// What happens to the commands before step `index` of a job. A world whose action is absurd stops running.
template <class Robot>
DROVES_INLINE void give_commands(const Robot& robot, const StepJob<typename Robot::Scalar>& job, int index, bool loaded,
                                 LimbState<Robot>& state) {
  const auto& pack = robot.pack;
  constexpr int limbs = Robot::Pack::limbs;
  const bool acts = job.sequence.starts_action(index);
  if (acts) {
    pack.each_world([&](auto team, int k) {
      state.status[k / limbs] |=
          job.sequence.before_step(team, robot.model, {robot.batch, pack.world(k), pack.at(state.sound, k)}, index);
    });
    state.running = state.running && pack.holds([&](int k) { return state.status_of(k) == 0; });
  }
  bool changed = acts || !loaded;
  pack.each_world([&](auto team, int k) {
    if (pack.at(state.running, k))
      changed |= give_commands(team, robot.model, robot.world(k), job.with_control, state.counters[k / limbs]);
  });
  if (!pack.any_in_step(changed)) return;
  pack.sync();
  state.load_commands();
  pack.sync();  // the next step may overwrite them
}

/// Goes on with a StepJob for the worlds of a pack, of which `done` steps are done, and returns some of them. Before it
/// is called again, teams must do `handed_step` for those, and then `watch` all if it has come to a watched step. If it
/// returns none and has not, the job is done.
template <int size, bool with_narrow_phase, class Pack>
DROVES_INLINE typename Pack::Mask step_limbs(const Pack& pack, const Model<typename Pack::Scalar>& model,
                                             const Batch<typename Pack::Scalar>& batch,
                                             const StepJob<typename Pack::Scalar>& job, int& done) {
  using Robot = LimbRobot<Pack, size>;
  const Robot robot(pack, model, batch);
  if (done == 0) robot.copy_own_values();
  typename Pack::Mask hard = false;
  DROVES_DO_NOT_UNROLL
  while (!pack.any_in_step(hard)) {
    if (done > 0 && job.sequence.records(done - 1)) {
      pack.each_world([&](auto team, int k) { job.sequence.record_from_batch(team, model, robot.world(k), done - 1); });
    }
    if (done == job.steps) break;
    // The state stays in the lanes for as long as nothing else needs it.
    LimbState<Robot> state(robot);
    if (!pack.any_in_step(state.present() && pack.holds([&](int k) { return state.status_of(k) < stopped; }))) break;
    const int first = done;
    DROVES_DO_NOT_UNROLL
    do {
      give_commands(robot, job, done, done > first, state);
      ++done;
      hard =
          LimbStep<Robot, with_narrow_phase>(robot, state).take(done == job.steps) || (state.present() && !state.sound);
    } while (done < job.steps && !pack.any_in_step(hard) && !job.sequence.records(done - 1) && !job.watched.has(done));
    state.store();
    if (job.watched.has(done)) break;
  }
  return hard;
}

}  // namespace droves::kernels
