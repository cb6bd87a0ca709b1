#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "droves/array.hpp"
#include "model/flat_model.hpp"
#include "simulator/camera_bank.hpp"
#include "simulator/sensor_bank.hpp"
#include "simulator/state_checks.hpp"
#include "simulator/storage.hpp"

namespace droves {

namespace scene {
struct Scene;
}

/// The arrays of a batch that users see.
struct StateArrays {
  Array q, v, target, velocity_target, force, status, residual, unsettled_steps, samples;
  std::vector<Array> parameters;
};

struct BatchSettings {
  std::int64_t worlds = 1;
  std::uint64_t seed = 0;
  std::uint32_t first_world = 0;
  std::string worlds_origin{};     ///< who asked for that many, for messages
  std::optional<int> fast_rows{};  ///< overrides the size of the fast scratch, for tests
};

/// A model and a batch of worlds in the memory of a back end, in their first episode.
template <class Real>
class Engine {
 public:
  using Scalar = Real;
  static constexpr DataType real_type = data_type_of<Real>;

  /// Throws InputError if the worlds do not fit.
  Engine(const scene::Scene& scene, const BatchSettings& settings, std::unique_ptr<backend::Backend<Real>> backend);

  [[nodiscard]] backend::Backend<Real>& backend() const { return *backend_; }
  [[nodiscard]] const backend::Context<Real>& context() const { return context_; }
  [[nodiscard]] const StateBounds& state_bounds() const { return state_bounds_; }
  [[nodiscard]] Storage& storage() { return storage_; }
  [[nodiscard]] const StateArrays& arrays() const { return arrays_; }
  /// The dofs between the world and a link, by the index that users know it by.
  [[nodiscard]] int depth_of(int link) const { return link_depths_.at(link); }
  [[nodiscard]] std::size_t bytes_per_world() const { return storage_.bytes_per_world(); }

  /// What users see of a sensor.
  [[nodiscard]] const Array& reading(int sensor) const {
    const CameraArrays* camera = cameras_.arrays_of(sensor);
    return camera != nullptr ? camera->images : sensors_.readings().at(sensor);
  }
  [[nodiscard]] const CameraBank<Real>& cameras() const { return cameras_; }
  [[nodiscard]] const kernels::Sensors<Real>& sensors() const { return sensors_.tables(); }
  /// Made at the first call.
  const Array& external_force();
  /// From now on a reset puts each world on the level of terrain that this array says.
  void follow_curriculum(const std::uint32_t* terrain_levels);
  /// Takes the ranges of a scene that differs in nothing else. Throws InputError if they need more room.
  void change_draws(const scene::Scene& scene);

  /// Runs a job on the parameters as users have left them.
  void run(const backend::Job<Real>& job) {
    take_writes();
    run_as_is(job);
  }
  /// Runs a job, and makes the images for which it has taken new snapshots.
  void run_as_is(const backend::Job<Real>& job);
  /// Has all cameras look at the state as it is.
  void render() {
    if (cameras_.any()) run(kernels::SenseJob<Real>{sensors_.tables(), 0, 0, 1, kernels::Occasion::picture});
  }
  /// The steps before and after are those of the same call, for the sensors.
  void step(int steps, bool with_control, int steps_before = 0, int steps_after = 0,
            kernels::Sequence<Real> sequence = {}, const kernels::WatchedSteps<Real>& watched = {});
  /// `mask` is on the back end's device, or null for all worlds.
  void reset(const std::uint8_t* mask) { run(reset_job(mask)); }
  [[nodiscard]] kernels::ResetJob<Real> reset_job(const std::uint8_t* mask) const {
    return {parameters_, mask, false, 0, sensors_.tables()};
  }
  /// Begins the first episode of other worlds, of which there may be fewer than it has room for.
  /// The last two are as in ResetJob.
  void restart(std::uint32_t first_world, int worlds, std::uint64_t seed, kernels::Steering steering,
               std::uint32_t* redraws);
  void reseed(std::uint64_t seed) { run(kernels::ResetJob<Real>{parameters_, nullptr, true, seed, sensors_.tables()}); }

  /// Makes the next episode of each world that has a seed the first one of that seed.
  void rewind_episodes(std::span<const std::optional<std::uint64_t>> seeds);

 private:
  void take_writes() {
    if (parameters_.writables.size > 0) backend_->run(kernels::TakeWritesJob<Real>{parameters_});
  }
  template <class Keep>
  void for_each_array(const model::FlatModel<Real>& flat, Keep keep);
  void upload_nominal_values(const model::FlatModel<Real>& flat, kernels::WorldValues<Real>& values);
  void keep_parameters(const scene::Scene& scene);

  Storage storage_;
  StateArrays arrays_;
  kernels::Parameters<Real> parameters_;
  backend::Context<Real> context_;
  StateBounds state_bounds_;
  SensorBank<Real> sensors_;
  CameraBank<Real> cameras_;
  std::optional<Array> external_force_;
  std::vector<int> link_depths_;
  std::unique_ptr<backend::Backend<Real>> backend_;
};

}  // namespace droves
