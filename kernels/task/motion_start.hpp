#pragma once

#include "kernels/episode/reset.hpp"
#include "kernels/task/motion.hpp"

// Starts an episode from the reference motion.
namespace droves::kernels {

/// Sets the clip and the time. A world that has just `failed` mostly tries that passage again. Over a batch, starts
/// then gather before the places where a policy fails, and yet no world depends on another. For one lane.
template <class Real>
DROVES_INLINE void choose_motion_start(const Episode<Real>& episode, bool failed) {
  constexpr double retries = 0.6;
  constexpr double longest_run_up = 1.5;  // [s]
  constexpr double beginnings = 0.1;      // no start from elsewhere passes through a clip's first frames
  const Motion& motion = episode.settings.motion;
  const Table<Clip>& clips = episode.task.clips;
  const RandomBits bits = random_bits(episode.world.random_key(), Purpose::motion, 0, 0);
  const double choice = uniform(bits.first);
  const double place = uniform(bits.second);
  if (failed && motion.starts == MotionStarts::failures && choice < retries) {
    const auto run_up = static_cast<int>((0.1 + 0.9 * place) * longest_run_up / episode.settings.step_duration) + 1;
    return set_motion_time(episode, larger(playhead_of(episode).frame - run_up, 0));
  }
  int clip = static_cast<int>(place * clips.size);
  int frame = 0;
  if (motion.starts != MotionStarts::beginning && choice < 1 - beginnings) {
    // A clip's last frame is no start, so clip c has c fewer before it than it has frames.
    const Clip last = clips[clips.size - 1];
    frame = static_cast<int>(place * (last.first_frame + last.frames - clips.size));
    clip = 0;
    for (int later = clips.size; later - clip > 1;) {
      const int middle = (clip + later) / 2;
      (clips[middle].first_frame - middle <= frame ? clip : later) = middle;
    }
    frame -= clips[clip].first_frame - clip;
  }
  episode.commands()[motion.command] = static_cast<Real>(clip);
  set_motion_time(episode, frame);
}

template <class Real>
DROVES_INLINE RootState<Real> disturbed_root(const Episode<Real>& episode, const RootState<Real>& root) {
  Real noise[12];
  DROVES_DO_NOT_UNROLL
  for (int i = 0; i < 12; ++i)
    noise[i] = Real(episode.settings.motion.root_noise[i]) * episode.symmetric(Purpose::motion, 1, i);
  return {{from_roll_pitch_yaw(Vec3<Real>::load(noise + 3)) * root.X_WB.rotation,
           task_origin(episode) + root.X_WB.position + Vec3<Real>::load(noise)},
          root.velocity + Spatial<Real>::load(noise + 6)};
}

/// Within its limits. A mimic follower goes with its leader.
template <class Real>
DROVES_INLINE JointState<Real> disturbed_joint(const Episode<Real>& episode, const MotionFrame<Real>& frame, int j) {
  const Model<Real>& model = episode.model;
  Mimic<Real> mimic{j, j, 1, 0};
  DROVES_DO_NOT_UNROLL
  for (int m = 0; m < model.mimics.size; ++m) mimic = model.mimics[m].follower == j ? model.mimics[m] : mimic;
  const JointSettings<Real>& settings = episode.world.value(model.values.settings, mimic.leader);
  const Real noise = Real(episode.settings.motion.joint_noise) * (1 - model.frames[mimic.leader].slides) *
                     episode.symmetric(Purpose::motion, 2, mimic.leader);
  const Real leader = clamp(frame.joint(mimic.leader).position + noise, settings.lower, settings.upper);
  return {mimic.multiplier * leader + mimic.offset, frame.joint(j).velocity};
}

/// Puts the robot of a world that was just reset on the reference. Overwrites the scratch. Returns synced.
template <class Team, class Real>
DROVES_INLINE void start_on_motion(Team team, const Episode<Real>& episode, bool chosen, bool failed) {
  const Model<Real>& model = episode.model;
  const World<Real>& world = episode.world;
  const Motion& motion = episode.settings.motion;
  if (chosen && team.lane() == 0) choose_motion_start(episode, failed);
  team.sync();

  Real* last_good = world.slice(world.batch().last_good, model.nq + model.nv);
  const auto write = [&](int q_index, int v_index, const auto& state) {
    StatePlace<Real>{world.slice(world.batch().q, model.nq), world.slice(world.batch().v, model.nv)}.write(
        q_index, v_index, state);
    StatePlace<Real>{last_good, last_good + model.nq}.write(q_index, v_index, state);
  };
  for_each(team, chosen ? motion.joints : 0, [&](int i) {
    const int j = motion.first_joint + i;
    const MotionFrame<Real> frame(episode, 0);
    write(model.bodies[j].q_index, model.frames[j].v_index, disturbed_joint(episode, frame, j));
    hold_joint(model, world, j, frame.joint(j).position);
  });
  const TreeInfo<Real>& tree = model.trees[motion.tree];
  if (chosen && tree.free() && team.lane() == 0)
    write(tree.q_index, tree.v_index, disturbed_root(episode, MotionFrame<Real>(episode, 0).root()));
  team.sync();
}

}  // namespace droves::kernels
