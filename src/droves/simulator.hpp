#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "droves/array.hpp"
#include "droves/config.hpp"
#include "droves/error.hpp"
#include "droves/status.hpp"

namespace droves {

enum class Precision { f32, f64 };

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

/// A batch of independent worlds. On a GPU, work is queued on the default stream and calls return at once.
/// Bad arguments throw InputError. One thread at a time may use a simulator.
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
  /// Looks up `name` or `robot/name`.
  [[nodiscard]] JointInfo joint(std::string_view name) const;
  [[nodiscard]] int link_index(std::string_view name) const;

  // Writable views of the live state.
  [[nodiscard]] Array q() const;       ///< (worlds, nq)
  [[nodiscard]] Array v() const;       ///< (worlds, nv)
  [[nodiscard]] Array target() const;  ///< (worlds, joints): the drives' position targets
  [[nodiscard]] Array force() const;   ///< (worlds, joints): added joint torques or forces
  [[nodiscard]] Array status() const;  ///< (worlds) of u32: 0, or bits from status.hpp

  /// The paths that `randomize` draws, with patterns and vectors expanded.
  [[nodiscard]] const std::vector<std::string>& sample_names() const;
  /// (worlds, samples): the value that each of them has in the current episode. A view, for reading.
  [[nodiscard]] Array samples() const;

  /// Advances all worlds, with `target` and `force` as they stand.
  void step(int steps = 1);
  /// As `step`, but the config's `control` sets the targets.
  void step_with_control(int steps);
  /// Starts a new episode in all worlds: draws again, restores state and targets, clears force and status.
  void reset();
  /// The same for the worlds where `mask` is not zero: (worlds) of u8, on the host or this simulator's device.
  void reset(const Array& mask);
  /// Waits for all queued work.
  void synchronize() const;

  // Queries reflect the current state. They fill and return `out` if it is given, or else a new array.
  /// (worlds, links, 7): each link's origin and its quaternion `x y z w`.
  Array link_poses(const std::optional<Array>& out = {});
  /// (worlds, links, 3): the net contact force on each link in the last step [N], world axes.
  Array contact_forces(const std::optional<Array>& out = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// The library's version, as `major.minor.patch`.
std::string version();
/// Why no GPU can be used (a build without CUDA, no driver, no card), or nothing if one can.
std::optional<std::string> why_no_gpu();

}  // namespace droves
