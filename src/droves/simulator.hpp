#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "droves/array.hpp"
#include "droves/config.hpp"
#include "droves/error.hpp"
#include "droves/state.hpp"
#include "droves/status.hpp"
#include "droves/stream.hpp"

namespace droves {

enum class Precision { f32, f64 };

std::string precision_name(Precision precision);
/// Throws InputError unless the name is `f32` or `f64`.
Precision parse_precision(const std::string& name);

struct Options {
  std::optional<std::int64_t> worlds{};  ///< default: the config's
  std::optional<std::uint64_t> seed{};   ///< default: the config's
  std::string device = "auto";           ///< `auto`, `cpu`, `cuda` or `cuda:N`
  Precision precision = Precision::f32;
  int threads = 0;               ///< CPU threads; 0 leaves the choice to OpenMP
  std::int64_t first_world = 0;  ///< the index that keys the first world's random numbers, to run part of a batch
};

/// A joint with one degree of freedom. Limits are the nominal ones, and infinite where there is none.
struct JointInfo {
  std::string name;
  int q_index = 0;
  int v_index = 0;
  int target_index = 0;       ///< its column in `target` and `force`
  double lower = 0;           ///< [rad or m]
  double upper = 0;           ///< [rad or m]
  double effort = 0;          ///< [N m or N]
  double velocity_limit = 0;  ///< [rad/s or m/s]
};

/// A floating base or an object: 7 entries of `q` and 6 of `v`.
struct FreeBodyInfo {
  std::string name;  ///< the robot's or the object's
  int q_index = 0;
  int v_index = 0;
};

/// The motions whose inertia `operational_space_inertia` gives.
struct TaskSpace {
  std::vector<std::string> links;
  bool position_only = false;  ///< three rows for each link, not six
  double damping = 0;          ///< keeps the result finite near singular poses
};

/// Makes one call of `step` a part of a longer one, over all of which sensors take their means and peaks. They are read
/// after its last part.
struct StepsAround {
  int before = 0;
  int after = 0;
};

/// How `rollout` reads its actions, and where it leaves the states.
struct Rollout {
  enum class Command { target, velocity_target, force };

  int steps_per_action = 1;
  Command command = Command::target;
  std::optional<Array> q{};  ///< (worlds, actions, nq): gets the state after each action
  std::optional<Array> v{};  ///< (worlds, actions, nv)
};

/// A batch of independent worlds. On a GPU, work is queued on the current stream (stream.hpp) and calls return at once.
/// Bad arguments throw InputError. Threads that share a simulator take turns, one call at a time.
class Simulator {
 public:
  explicit Simulator(const Config& config, const Options& options = {});
  explicit Simulator(const std::filesystem::path& config_file, const Options& options = {});
  Simulator(Simulator&&) noexcept;
  Simulator& operator=(Simulator&&) noexcept;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator();

  [[nodiscard]] const Config& config() const;
  [[nodiscard]] std::int64_t worlds() const;
  [[nodiscard]] std::uint64_t seed() const;
  [[nodiscard]] Precision precision() const;
  [[nodiscard]] Device device() const;
  /// For people: `cuda:0 (NVIDIA H100 80GB HBM3)` or `cpu (8 threads)`.
  [[nodiscard]] std::string device_name() const;
  /// The memory that one more world would take.
  [[nodiscard]] std::size_t bytes_per_world() const;

  [[nodiscard]] const std::vector<std::string>& joint_names() const;
  [[nodiscard]] const std::vector<std::string>& link_names() const;
  [[nodiscard]] const std::vector<FreeBodyInfo>& free_bodies() const;
  /// The height of the ground under points of (count, 2), for people who place things; on the host.
  [[nodiscard]] std::vector<double> ground_height(std::span<const double> points) const;
  /// Looks up `name` or `robot/name`.
  [[nodiscard]] JointInfo joint(std::string_view name) const;
  [[nodiscard]] int link_index(std::string_view name) const;

  // Writable views of the live state.
  [[nodiscard]] Array q() const;                ///< (worlds, nq)
  [[nodiscard]] Array v() const;                ///< (worlds, nv)
  [[nodiscard]] Array target() const;           ///< (worlds, joints): the drives' position targets
  [[nodiscard]] Array force() const;            ///< (worlds, joints): added joint torques or forces
  [[nodiscard]] Array velocity_target() const;  ///< (worlds, joints)
  /// (worlds, links, 6): a force at each link's origin, then a torque, in world axes. They act until they are changed
  /// or the world is reset. The array is made at the first call; until then it costs neither memory nor time.
  [[nodiscard]] Array external_force();
  [[nodiscard]] Array status() const;  ///< (worlds) of u32: 0, or bits from status.hpp

  /// (worlds): the largest error of velocity that the solver left in any constraint in the last step [m/s or rad/s].
  [[nodiscard]] Array residual() const;
  /// (worlds) of u32: the steps since the last reset in which the solver stopped before it reached its tolerance. A
  /// view, for reading.
  [[nodiscard]] Array unsettled_steps() const;

  /// The names of the config's sensors.
  [[nodiscard]] const std::vector<std::string>& sensor_names() const;
  /// A sensor's readings after the last step or reset, with the world as first axis. A view, for reading.
  [[nodiscard]] Array sensor(std::string_view name) const;
  /// Those of the sensors that are cameras.
  [[nodiscard]] std::vector<std::string> camera_names() const;
  /// (worlds, 3, 3): a camera's matrix, in OpenCV's convention, as its image has it. A view, for reading.
  [[nodiscard]] Array intrinsics(std::string_view camera) const;
  /// (worlds, 7): the position and the quaternion from which its image was taken. Likewise.
  [[nodiscard]] Array camera_pose(std::string_view camera) const;
  /// Has every camera take an image of the state as it is now, without a step.
  void render();

  /// The paths that `randomize` draws, with patterns and vectors expanded.
  [[nodiscard]] const std::vector<std::string>& sample_names() const;
  /// (worlds, samples): the value that each of them has in the current episode. A view, for reading.
  [[nodiscard]] Array samples() const;

  /// The entries of the config's `parameters`.
  [[nodiscard]] const std::vector<std::string>& parameter_names() const;
  /// (worlds, columns), writable. What is written holds from the next call on, through resets and in place of draws.
  [[nodiscard]] Array parameter(std::string_view name) const;
  /// The full path of each of its columns.
  [[nodiscard]] std::vector<std::string> parameter_columns(std::string_view name) const;

  /// Advances all worlds, with `target` and `force` as they stand.
  void step(int steps = 1, StepsAround around = {});
  /// As `step`, but the config's `control` sets the commands. A trajectory or a controller starts at the first such
  /// call after a reset, and its time and memory are no part of a saved state.
  void step_with_control(int steps, StepsAround around = {});
  /// Either of the two, for any number of steps. It takes them in launches of about a tenth of a second, and between
  /// these tells `progress` how many are done; that may throw to stop the work. A short job on a GPU is only queued.
  void advance(std::int64_t steps, bool with_control, const std::function<void(std::int64_t)>& progress);
  /// Takes a sequence of (worlds, actions, joints) in one launch. The state has the same bits as after a loop of steps.
  void rollout(const Array& actions, const Rollout& how = {});
  /// Starts a new episode in all worlds: draws again, restores state and targets, clears force and status.
  void reset();
  /// The same for the worlds where `mask` is not zero: (worlds) of u8, on the host or this simulator's device.
  void reset(const Array& mask);
  /// Starts all worlds in their first episode, as if they had been made with this seed.
  void reseed(std::uint64_t seed);
  /// The same for some worlds, each with its own seed. There is an entry for every world; those without a seed go on.
  void reseed(std::span<const std::optional<std::uint64_t>> seeds);
  /// Waits for the work on the current stream.
  void synchronize() const;

  /// The state of all worlds, on this device. It fills and returns `out` if that is given.
  State save(const std::optional<State>& out = {});
  /// The same for some worlds, each named once.
  State save(std::span<const std::int64_t> worlds, const std::optional<State>& out = {});
  /// Puts back the state of all worlds, or gives that of one world to all. Until its next reset a world also has the
  /// random numbers of the world that was saved.
  void restore(const State& state);
  /// The same for some worlds, each named once. The state has a world for each of them, or one for all.
  void restore(const State& state, std::span<const std::int64_t> worlds);
  /// The same for the worlds where `mask`, as for `reset`, is not zero. The state is of all worlds, or of one.
  void restore(const State& state, const Array& mask);
  /// Gives one world's state to all, or to those of a mask.
  void copy_world(std::int64_t world, const std::optional<Array>& mask = {});

  // Queries reflect the current state. They fill and return `out` if it is given, or else a new array.
  /// (worlds, links, 7): each link's origin and its quaternion `x y z w`.
  Array link_poses(const std::optional<Array>& out = {});
  /// (worlds, links, 3): the net contact force on each link in the last step [N], world axes.
  Array contact_forces(const std::optional<Array>& out = {});

  // The terms of M a + bias = tau, for the trees alone: no contacts, limits, mimics, damping or drives. Dofs are in the
  // order of `v`. An argument has the simulator's precision, and is copied over if it lies on another device.
  /// (worlds, nv, nv), armature included.
  Array mass_matrix(const std::optional<Array>& out = {});
  /// (worlds, nv, nv): the lower triangular L with M = L^T L. It has zeros wherever M has.
  Array mass_cholesky(const std::optional<Array>& out = {});
  /// M^-1 b, for b of (worlds, nv) or (worlds, nv, columns). `out` may be `b` itself.
  Array solve_mass(const Array& b, const std::optional<Array>& out = {});
  /// (worlds, nv): gravity, Coriolis and centrifugal terms.
  Array bias_forces(const std::optional<Array>& out = {});
  /// (worlds, nv): what the joints' springs and viscous damping give.
  Array passive_forces(const std::optional<Array>& out = {});
  /// (worlds, nv): what the drives give for the newest commands, within their `effort`.
  Array drive_forces(const std::optional<Array>& out = {});
  /// (worlds, nv): M a + bias.
  Array inverse_dynamics(const Array& a, const std::optional<Array>& out = {});
  /// (worlds, nv): M^-1 (tau - bias).
  Array forward_dynamics(const Array& tau, const std::optional<Array>& out = {});
  /// (worlds, 6, nv): the velocity of the link's origin, then its angular velocity, in world axes.
  Array jacobian(std::string_view link, const std::optional<Array>& out = {});
  /// (worlds, 3): of the robot or object that is named, or else of the scene. Links fixed to the world do not count.
  Array center_of_mass(std::string_view of = {}, const std::optional<Array>& out = {});
  /// (worlds, 6): linear momentum, then angular momentum about that centre of mass, in world axes.
  Array momentum(std::string_view of = {}, const std::optional<Array>& out = {});
  /// (worlds, rows, rows): (J M^-1 J^T + damping I)^-1, where J stacks the links' Jacobians. A world in which that
  /// matrix is singular gets NaN.
  Array operational_space_inertia(const TaskSpace& task, const std::optional<Array>& out = {});

 private:
  friend class Env;
  friend class StudyBatch;
  friend struct SimulatorAccess;
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// The library's version, as `major.minor.patch`.
std::string version();
/// Why no GPU can be used (a build without CUDA, no driver, no card), or nothing if one can.
std::optional<std::string> why_no_gpu();

}  // namespace droves
