#pragma once

#include "kernels/core/table.hpp"

// A task as plain tables, which the config's reader fills. The terms that users name are all made of a few parts:
//
//   signal   one number that a world can tell, such as a joint's torque or a part of a link's velocity
//   item     shape(value - scale * reference - offset) * factor * weight, of three signals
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
  orientation,    ///< see RotationPart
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
  // Of the robot that has the link `subject`.
  angular_momentum,  ///< about its centre of mass, in the axes of `other`
  self_contacts,     ///< the pairs of its links whose force is above the task's threshold
  // From the goal's object to the goal, in the base's axes.
  goal_offset,
  goal_rotation,
  // Of the reference motion. An error is the reference less the robot.
  motion_left,      ///< until the clip ends [s]
  reference_joint,  ///< of the joint `subject`, `other` actions ahead; see JointPart
  joint_error,
  // Of a tracked link, as for a link's own; `subject` is its place among them, plus their count for each action ahead.
  reference_position,
  reference_linear_velocity,
  reference_angular_velocity,
  reference_orientation,
  position_error,
  linear_velocity_error,
  angular_velocity_error,
  orientation_error,
  gravity_error,            ///< with each in its own axes
  relative_position_error,  ///< with the reference moved to the anchor's x, y and yaw
  relative_orientation_error,
};

/// Where each form of a rotation starts among its parts.
struct RotationPart {
  static constexpr int quaternion = 0;  ///< x y z w, with w not negative
  static constexpr int axes = 4;        ///< the first two columns of its matrix
  static constexpr int vector = 10;     ///< its axis times its angle
  static constexpr int angle = 13;
};

struct JointPart {
  static constexpr int position = 0, velocity = 1, encoder = 2;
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

struct alignas(16) Item {
  Signal value;
  Shape shape = Shape::plain;
  double offset = 0;
  double low = 0, high = 0;
  Signal factor{SignalKind::one};
  Signal reference{};
  double scale = 1;
  double weight = 1;
  int place = 0;  ///< of its value; a device has the items in another order than their terms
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

/// scale * (signal - offset + errors). The noise and the bias are uniform within plus and minus their number.
struct Column {
  Signal signal;
  double scale = 1;
  double offset = 0;
  double noise = 0;  ///< drawn for each action
  double bias = 0;   ///< drawn for each episode
  int oldest = 0;    ///< the place of its oldest value in the observation
  int stride = 0;    ///< from there to the next newer one
  int history = 1;
  int number = 0;  ///< among all columns, which keys its errors
  int group = 0;
  int term = 0;  ///< the number of its term's first column, which keys its delay
  int least_delay = 0, most_delay = 0;
  int ring = 0;  ///< where its last most_delay + 1 values are in the memory
  double gaussian_noise = 0;
};
struct Group {
  int first_column = 0;
  int columns = 0;
  int size = 0;  ///< of its observation
  double clip = 100;
};

enum class Actuation : int { position, relative, velocity, torque, gripper, incremental, reference, custom };

/// Sets a joint's command to offset + scale * action. A gripper takes 1 for a positive action, and otherwise 0. A
/// custom one hands the action to entry `part` of the custom term whose index is `joint`.
struct Actuator {
  Actuation kind = Actuation::position;
  int joint = 0;
  int action = 0;
  double scale = 1;
  double offset = 0;
  int part = 0;
};

/// What is done to a number of the action before anything takes it.
struct ActionFilter {
  double clip = 100;
  double smoothing = 0;  ///< the fraction of the last result that the next keeps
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

enum class CommandKind : int { velocity, goal, motion, custom };

/// Numbers that are drawn together, at each reset and again after each interval.
struct CommandGroup {
  int first = 0;
  int size = 0;
  Span interval;        ///< 0 for never [actions]
  double standing = 0;  ///< the share of draws that are all zeros
  Span heading;
  double heading_gain = 0;  ///< if it is not 0, the third number steers towards the heading [1/s]
  CommandKind kind = CommandKind::velocity;
  int counter = 0;  ///< its place in the counters; for a custom one, in the timers
  int custom = none;
};

/// A position in the base's frame, and perhaps a quaternion after it. The ranges of that are roll, pitch and yaw.
struct Goal {
  int command = none;  ///< its first number
  int object = none;   ///< the link that is to get there
  bool has_position = false;
  bool has_orientation = false;
  bool is_uniform = false;  ///< over all orientations
  bool redraws = false;     ///< after a success
  double distance = 0;      ///< within which it is reached [m]
  double angle = 0;         ///< [rad]
  int hold = 1;             ///< for how long it must stay there
};

struct GoalMemory {
  static constexpr int distance = 0, angle = 1, approach = 2, turning = 3, held = 4, reached = 5, successes = 6;
  static constexpr int size = 7;
};

enum class MotionStarts : int { failures, anywhere, beginning };

/// Frames are one action apart.
struct Clip {
  int first_frame = 0;
  int frames = 0;
};

/// The reference motion. Its commands are the clip's index and the time in it. A frame has the root's pose and
/// velocity, the joints' positions, their velocities, and the pose and velocity of each tracked link, in world axes.
struct Motion {
  static constexpr int link_size = 13;

  int command = none;  ///< its first number
  int tree = 0;
  int first_joint = 0;
  int joints = 0;
  int anchor = 0;  ///< among the tracked links
  int frame_size = 0;
  MotionStarts starts = MotionStarts::failures;
  double root_noise[12]{};  ///< of a start: position, roll, pitch and yaw, and velocity
  double joint_noise = 0;
};

struct Pushes {
  Span interval;         ///< 0 for never [actions]
  double velocity[6]{};  ///< the largest change of each part
  double force[6]{};     ///< the largest force and torque
  int duration = 0;      ///< of the force; 0 if there is none
  int timer = 0;         ///< has the age at which that ends
  int scale = none;      ///< the sample that multiplies both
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
  int smoothed_actions = none;
  int goal = none;  ///< (GoalMemory::size)
  int returns = 0;  ///< (rewards), in this episode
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
  int settle = 0;                ///< an episode's first so many actions count for nothing
  int early_items = 0;           ///< on a device, those before the ones that need the terminations' outcome
  int timers = 0;                ///< of a world
  int random_numbers = 0;        ///< that a world offers to custom terms
  Goal goal;
  Motion motion;
  Pushes pushes;
  double promotion = 0;  ///< the distance that earns the next level of terrain [m]
  TaskMemory memory;
};

}  // namespace droves::kernels
