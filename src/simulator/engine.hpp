#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "droves/array.hpp"
#include "model/flat_model.hpp"
#include "simulator/sensor_bank.hpp"

namespace droves {

namespace scene {
struct Scene;
}

/// The arrays of a batch that users see.
struct StateArrays {
  Array q, v, target, velocity_target, force, status, residual, samples;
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
  static constexpr DataType real_type = std::is_same_v<Real, float> ? DataType::f32 : DataType::f64;

  /// Throws InputError if the worlds do not fit.
  Engine(const scene::Scene& scene, const BatchSettings& settings, std::unique_ptr<backend::Backend<Real>> backend);

  [[nodiscard]] backend::Backend<Real>& backend() const { return *backend_; }
  [[nodiscard]] const StateArrays& arrays() const { return arrays_; }
  /// The dofs between the world and a link, by the index that users know it by.
  [[nodiscard]] int depth_of(int link) const { return link_depths_.at(link); }
  [[nodiscard]] std::size_t bytes_per_world() const { return bytes_per_world_; }

  [[nodiscard]] const std::vector<Array>& readings() const { return sensors_.readings(); }
  /// Made at the first call.
  const Array& external_force();

  void step(int steps, bool with_control, int steps_before = 0, int steps_after = 0) {
    backend_->run(kernels::StepJob<Real>{steps, with_control, sensors_.tables(), steps_before, steps_after});
  }
  /// `mask` is on the back end's device, or null for all worlds.
  void reset(const std::uint8_t* mask) {
    backend_->run(kernels::ResetJob<Real>{parameters_, mask, false, sensors_.tables()});
  }

 private:
  template <class T>
  kernels::Table<T> upload(const std::vector<T>& table);
  template <class Reserve>
  void for_each_array(const model::FlatModel<Real>& flat, Reserve reserve);
  void upload_nominal_values(const model::FlatModel<Real>& flat, kernels::WorldValues<Real>& values);

  std::vector<std::shared_ptr<void>> memory_;
  StateArrays arrays_;
  kernels::Parameters<Real> parameters_;
  backend::Context<Real> context_;
  SensorBank<Real> sensors_;
  std::optional<Array> external_force_;
  std::vector<int> link_depths_;
  std::size_t bytes_per_world_ = 0;
  std::unique_ptr<backend::Backend<Real>> backend_;
};

}  // namespace droves
