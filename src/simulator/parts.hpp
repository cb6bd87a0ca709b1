#pragma once

#include <functional>

#include <variant>

#include "base/turns.hpp"
#include "droves/simulator.hpp"
#include "model/numbering.hpp"
#include "simulator/control_loop.hpp"

namespace droves {

using AnyEngine = std::variant<Engine<float>, Engine<double>>;
using AnyControlLoop = std::variant<std::unique_ptr<ControlLoop<float>>, std::unique_ptr<ControlLoop<double>>>;

struct Simulator::Parts {
  Config config;
  BatchSettings settings;
  AnyEngine engine;
  model::Names links;
  model::Names joints;
  std::vector<JointInfo> joint_infos{};
  std::vector<FreeBodyInfo> free_bodies{};
  std::vector<std::string> sample_names{};
  std::vector<std::string> sensor_names{};
  std::vector<std::string> parameter_names{};
  /// An Env's part in starting episodes: before a first one, and after any reset. An empty or null mask means all.
  std::function<void(std::span<const std::uint8_t>)> before_reseed = [](auto /*host_mask*/) {};
  std::function<void(const std::uint8_t*)> after_reset = [](const std::uint8_t* /*mask*/) {};
  /// For a trajectory or a controller. It is made at the first step with control, and begins at the first after a
  /// reset.
  AnyControlLoop loop{};
  bool has_loop_begun = false;
  Plugins plugins{};
  int threads = 0;

  State::Layout layout{};                               ///< as it was when it was last asked for
  std::optional<model::FlatTerrain<double>> terrain{};  ///< for ground_height, made at its first call
  std::optional<Array> mask{};                          ///< room on the device for a mask from the host
  std::optional<Array> places{};                        ///< and for a list of worlds
  std::optional<State> original{};                      ///< and for copy_world

  Array task_factors{};  ///< room for operational_space_inertia
  Array task_products{};

  /// Held through every call that uses the batch. An Env's custom terms call back into the simulator.
  std::unique_ptr<Turns> turns = std::make_unique<Turns>();
  [[nodiscard]] Turns::Turn take_turn() const { return turns->take(); }

  [[nodiscard]] const StateArrays& arrays() const {
    return std::visit([](const auto& typed) -> const StateArrays& { return typed.arrays(); }, engine);
  }

  /// Throws InputError.
  [[nodiscard]] const CameraArrays& camera(std::string_view name) const;

  /// `out`, checked, or else a new array: of reals, with these axes after the worlds.
  [[nodiscard]] Array result(const std::optional<Array>& out, Array::Shape axes) const;

  /// An argument, checked to have these axes after the worlds, on this simulator's device.
  [[nodiscard]] Array argument(const Array& given, const std::string& role, Array::Shape axes) const;
  /// A mask, checked, on this simulator's device.
  [[nodiscard]] const std::uint8_t* chosen(const Array& given);
  [[nodiscard]] Storage& storage() {
    return std::visit([](auto& typed) -> Storage& { return typed.storage(); }, engine);
  }
  [[nodiscard]] const StateBounds& state_bounds() const {
    return std::visit([](const auto& typed) -> const StateBounds& { return typed.state_bounds(); }, engine);
  }
  [[nodiscard]] const State::Layout& state_layout();
  /// Runs a job that has all but the parts and the rows.
  void copy(kernels::CopyJob job, const State& state);
  /// A job for some worlds, which are checked.
  [[nodiscard]] kernels::CopyJob among(std::span<const std::int64_t> worlds);
  [[nodiscard]] State room_for(std::int64_t worlds, const std::optional<State>& out);
  /// The state, checked to fit and to have `worlds` or one, on this simulator's device.
  [[nodiscard]] State fitting(const State& state, std::int64_t worlds);

  void step_with_loop(Simulator& simulator, int steps);
  /// Follows a reset of the worlds in a mask on the device, or of all if that is null.
  void note_reset(const std::uint8_t* chosen);

  [[nodiscard]] std::int64_t nv() const { return arrays().v.shape()[1]; }

  /// Runs the job that `make(Real{})` returns.
  template <class Make>
  void run(Make make) {
    std::visit([&]<class Real>(Engine<Real>& typed) { typed.run(make(Real{})); }, engine);
  }
};

/// For the library's functions that are no members.
struct SimulatorAccess {
  static Simulator::Parts& parts_of(Simulator& simulator) { return *simulator.parts_; }
};

template <class Real>
Real* reals(const Array& array) {
  return static_cast<Real*>(array.data());
}

}  // namespace droves
