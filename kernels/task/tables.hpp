#pragma once

#include "kernels/core/table.hpp"

// A task as plain tables, which the config's reader fills. The terms that users name are all made of a few parts:
//
//   signal   one number that a world can tell, such as a joint's torque or a part of a link's velocity
//   item     shape(value - scale * reference - offset) * factor, of three signals
//   term     finish(the sum of its items) * its gate, which is one more item
//   column   a signal in an observation, with its scale and its errors
//
// Links and joints are counted through all trees. Times are counted in actions.
namespace droves::kernels {

enum class SignalKind : int {
  zero,
  one,
  // Of the joint `subject`.
  joint_position,
  joint_encoder,  ///< its position with the encoder's bias
  joint_velocity,
  joint_acceleration,  ///< over the last action
  joint_torque,        ///< of its drive in the last step
  joint_power,
  joint_target,
  // Of the link `subject`, in the axes of the link `other`, or of the world if that is none. A vector's part 3 is its
  // length, and part 4 that of its x and y. A position in the world counts from the centre of the tile, if there is
  // one.
  position,
  linear_velocity,
  angular_velocity,
  gravity,        ///< its direction
  orientation,    ///< x y z w, with w not negative
  height,         ///< above the ground
  contact_force,  ///< in world axes; `other` is the other side
  touching,       ///< 1 if that force is above the task's threshold
  // Entry `part` of an array.
  q,
  v,
  memory,
  command,
  sample,
  sensor,  ///< of the sensor `subject`
  custom,  ///< of the custom term `subject`
  // Of the episode.
  time,    ///< [s]
  cycles,  ///< of the gait clock
  clock,   ///< its sine, or as part 1 its cosine
  moving,  ///< 1 if the velocity command asks for any motion
  terminated,
};

inline constexpr int length_part = 3;
inline constexpr int level_length_part = 4;

struct alignas(16) Signal {
  SignalKind kind = SignalKind::zero;
  int subject = 0;
  int part = 0;
  int other = none;
};

enum class Shape : int {
  plain,
  square,
  absolute,
  excess,   ///< the distance from [low, high]
  outside,  ///< 1 if there is any
  depth,    ///< the distance from the nearer of low and high, which is negative outside them
  stance,   ///< 1 if its fraction is below `high`
  swing,    ///< 1 if not
};

struct Item {
  Signal value;
  Shape shape = Shape::plain;
  double offset = 0;
  double low = 0, high = 0;
  Signal factor{SignalKind::one};
  Signal reference{};
  double scale = 1;
};

enum class Finish : int {
  sum,
  root,       ///< sqrt x
  gaussian,   ///< exp(-x / width^2)
  closeness,  ///< 1 - tanh(sqrt x / width)
  negation,   ///< 1 if x is 0, and otherwise 0
  least,      ///< of the items, in the place of their sum
  greatest,
};

struct Term {
  int first_item = 0;  ///< its gate; the others follow
  int items = 0;       ///< the gate included
  Finish finish = Finish::sum;
  bool truncates = false;  ///< a termination that counts as a time-out
  double width = 1;
  double weight = 1;
  double when_failed = 0;  ///< its value in a world that has failed
};

/// scale * (signal - offset + errors). Both errors are uniform within plus and minus their number.
struct Column {
  Signal signal;
  double scale = 1;
  double offset = 0;
  double noise = 0;  ///< drawn for each action
  double bias = 0;   ///< drawn for each episode
  int oldest = 0;    ///< the place of its oldest value in the observation
  int stride = 0;    ///< from there to the next newer one
  int history = 1;
};
struct Group {
  int first_column = 0;
  int columns = 0;
  int size = 0;  ///< of its observation
  double clip = 100;
};

enum class Actuation : int { position, relative, velocity, torque, gripper };

/// Sets a joint's command to offset + scale * action. A gripper takes 1 for a positive action, and otherwise 0.
struct Actuator {
  Actuation kind = Actuation::position;
  int joint = 0;
  int action = 0;
  double scale = 1;
  double offset = 0;
};

/// Moves a link by the actions from `first_action` on, through the targets of the joints that carry it.
struct Effector {
  int link = 0;
  int first_action = 0;
  int first_joint = 0;  ///< in the table of the effectors' joints
  int joints = 0;
  double scale = 0;            ///< [m]
  double rotation_scale = 0;   ///< 0 if it has no actions for turning [rad]
  double rotation_weight = 1;  ///< 0 leaves its orientation free
  double damping = 0;
};

struct Span {
  double low = 0, high = 0;
};

/// Numbers that are drawn together, at each reset and again after each interval.
struct CommandGroup {
  int first = 0;
  int size = 0;
  Span interval;        ///< 0 for never [actions]
  double standing = 0;  ///< the share of draws that are all zeros
  Span heading;
  double heading_gain = 0;  ///< if it is not 0, the third number steers towards the heading [1/s]
};

/// What a world remembers of each foot.
struct FootMemory {
  static constexpr int touching = 0, air_time = 1, contact_time = 2, landed = 3, flight_time = 4, peak = 5, in_air = 6;
  static constexpr int size = 7;
};

/// Where the parts of a world's memory start.
struct TaskMemory {
  int actions = 0;             ///< (3, actions): the last, its change, and the change of that
  int earlier_velocities = 0;  ///< (joints), before the last action
  int encoder_biases = 0;      ///< (joints)
  int feet = 0;                ///< (feet, FootMemory::size)
  int start = 0;               ///< the base's x and y
  int commanded_distance = 0;
  int heading = 0;
  int steering = 0;           ///< the heading gain, or 0 while it is to stand
  int steered = 0;            ///< the yaw rate that steering last asked for
  int held_orientations = 0;  ///< (effectors, 4)
  int returns = 0;            ///< (rewards), in this episode
  int size = 0;
};

struct TaskSettings {
  int base = 0;  ///< a link of the task's robot
  int steps_per_action = 4;
  int max_episode_steps = 1;
  int terminations = 0;         ///< the first so many terms; the others are rewards
  int velocity_command = none;  ///< its first number
  bool only_positive = false;
  double step_duration = 0;      ///< [s]
  double clock_period = 0;       ///< [s]
  double contact_threshold = 1;  ///< [N]
  double encoder_bias = 0;       ///< [rad]
  Span push_interval;            ///< 0 for never [actions]
  double push[6]{};              ///< the largest change of each part of the base's velocity
  int push_scale = none;         ///< the sample that multiplies it
  double promotion = 0;          ///< the distance that earns the next level of terrain [m]
  TaskMemory memory;
};

}  // namespace droves::kernels
