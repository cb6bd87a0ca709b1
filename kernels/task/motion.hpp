#pragma once

#include "kernels/core/angles.hpp"
#include "kernels/task/links.hpp"

// The reference motion, and how far a robot is from it.
namespace droves::kernels {

/// Where a world is in the library.
struct Playhead {
  Clip clip;
  int frame;  ///< within it

  [[nodiscard]] DROVES_INLINE int frames_left() const { return clip.frames - 1 - frame; }
};

/// Users may write anything to the commands.
template <class Real, class Source>
DROVES_INLINE Playhead playhead_of(const Episode<Real, Source>& episode) {
  const Real* command = episode.commands() + episode.settings.motion.command;
  const auto nearest = [](Real number, int count) {
    return number > 0 ? smaller(static_cast<int>(smaller(number, Real(1e9)) + Real(0.5)), count - 1) : 0;
  };
  const Clip clip = episode.task.clips[nearest(command[0], episode.task.clips.size)];
  return {clip, nearest(command[1] / Real(episode.settings.step_duration), clip.frames)};
}

template <class Real>
DROVES_INLINE void set_motion_time(const Episode<Real>& episode, int frame) {
  episode.commands()[episode.settings.motion.command + 1] = Real(frame * episode.settings.step_duration);
}

/// One instant of the reference. Past the end of a clip that is its last.
template <class Real>
class MotionFrame {
 public:
  template <class Source>
  DROVES_INLINE MotionFrame(const Episode<Real, Source>& episode, int ahead) : motion_(episode.settings.motion) {
    const Playhead at = playhead_of(episode);
    numbers_ =
        &episode.task.frames[(at.clip.first_frame + at.frame + smaller(ahead, at.frames_left())) * motion_.frame_size];
  }

  [[nodiscard]] DROVES_INLINE RootState<Real> root() const { return state_at(numbers_); }
  /// The joint is counted through all trees.
  [[nodiscard]] DROVES_INLINE JointState<Real> joint(int j) const {
    const Real* position = numbers_ + Motion::link_size + j - motion_.first_joint;
    return {position[0], position[motion_.joints]};
  }
  [[nodiscard]] DROVES_INLINE RootState<Real> link(int tracked) const {
    return state_at(numbers_ + Motion::link_size * (1 + tracked) + 2 * motion_.joints);
  }

 private:
  static DROVES_INLINE RootState<Real> state_at(const Real* numbers) {
    return {{Quat<Real>::load(numbers + 3), Vec3<Real>::load(numbers)}, Spatial<Real>::load(numbers + 7)};
  }

  const Motion& motion_;
  const Real* numbers_;
};

template <class Real, class Source>
DROVES_INLINE Real read_reference_joint(const Episode<Real, Source>& episode, Signal signal) {
  const JointState<Real> wanted = MotionFrame<Real>(episode, signal.other).joint(signal.subject);
  const JointState<Real> actual =
      signal.kind == SignalKind::joint_error ? episode.world.joint(signal.subject) : JointState<Real>{};
  if (signal.part == JointPart::velocity) return wanted.velocity - actual.velocity;
  const Real* biases = episode.memory() + episode.settings.memory.encoder_biases;
  return wanted.position - actual.position - (signal.part == JointPart::encoder ? biases[signal.subject] : 0);
}

/// Moves a pose of the reference as would take its anchor to the robot's x, y and yaw.
template <class Real, class Source>
DROVES_INLINE Pose<Real> moved_to_anchor(const Episode<Real, Source>& episode, Pose<Real> pose, Vec3<Real> origin) {
  const int anchor = episode.settings.motion.anchor;
  const Pose<Real> wanted = MotionFrame<Real>(episode, 0).link(anchor).X_WB;
  const Pose<Real> actual = link_pose(episode.model, episode.world, episode.task.tracked_links[anchor]);
  const Pose<Real> move{yaw_of(actual.rotation * conjugate(wanted.rotation)),
                        {actual.position.x, actual.position.y, origin.z + wanted.position.z}};
  return move * Pose<Real>{pose.rotation, pose.position - wanted.position};
}

/// Reads the bodies' motions.
template <class Real, class Source>
DROVES_INLINE Real read_reference_link(const Episode<Real, Source>& episode, Signal signal) {
  using Kind = SignalKind;
  const Kind kind = signal.kind;
  const Table<int>& links = episode.task.tracked_links;
  const int link = links[signal.subject % links.size];
  auto [wanted, velocity] = MotionFrame<Real>(episode, signal.subject / links.size).link(signal.subject % links.size);
  const Vec3<Real> origin = task_origin(episode);
  wanted = kind >= Kind::relative_position_error ? moved_to_anchor(episode, wanted, origin)
                                                 : Pose<Real>{wanted.rotation, origin + wanted.position};
  const Pose<Real> X_WO = frame_pose(episode, signal.other);
  const Quat<Real> R_OW = conjugate(X_WO.rotation);
  const Pose<Real> from = kind >= Kind::position_error ? link_pose(episode.model, episode.world, link) : X_WO;

  if (kind == Kind::reference_orientation || kind == Kind::orientation_error ||
      kind == Kind::relative_orientation_error)
    return part_of(R_OW * wanted.rotation * conjugate(from.rotation) * X_WO.rotation, signal.part);
  if (kind == Kind::gravity_error) {
    const Vec3<Real> down = gravity_direction(episode.model, episode.world);
    return part_of(rotate(conjugate(wanted.rotation), down) - rotate(conjugate(from.rotation), down), signal.part);
  }
  if (kind == Kind::linear_velocity_error || kind == Kind::angular_velocity_error)
    velocity = velocity - link_velocity(episode.model, episode.world, link, /*link_axes=*/false);
  Vec3<Real> vector = wanted.position - from.position;
  if (kind == Kind::reference_linear_velocity || kind == Kind::linear_velocity_error) vector = velocity.linear;
  if (kind == Kind::reference_angular_velocity || kind == Kind::angular_velocity_error) vector = velocity.angular;
  return part_of(rotate(R_OW, vector), signal.part);
}

template <class Real, class Source>
DROVES_INLINE Real read_motion(const Episode<Real, Source>& episode, Signal signal) {
  if (signal.kind == SignalKind::motion_left)
    return Real(playhead_of(episode).frames_left() * episode.settings.step_duration);
  return signal.kind <= SignalKind::joint_error ? read_reference_joint(episode, signal)
                                                : read_reference_link(episode, signal);
}

}  // namespace droves::kernels
