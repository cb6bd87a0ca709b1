#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "kernels/camera/tables.hpp"
#include "model/flat_model.hpp"
#include "simulator/sensor_bank.hpp"

namespace droves {

/// What users see of a camera, for each world.
struct CameraArrays {
  Array images, intrinsics, poses;
};

/// A scene's cameras in the memory of a device. Images follow from the sensors' snapshots, so they are no part of a
/// state.
template <class Real>
class CameraBank {
 public:
  CameraBank() = default;
  /// Uploads what the cameras see.
  CameraBank(const scene::Scene& scene, const model::FlatModel<Real>& flat, Storage& storage);

  [[nodiscard]] bool any() const { return !cameras_.empty(); }
  [[nodiscard]] std::size_t bytes_per_world() const;
  /// Called once, after the sensors'.
  void allocate(Storage& storage, const SensorBank<Real>& sensors);
  /// Makes `all` images, or those that are due.
  void render(const backend::Context<Real>& context, const backend::Backend<Real>& backend, bool all) const;

  /// Null if that sensor is no camera.
  [[nodiscard]] const CameraArrays* arrays_of(int sensor) const;

 private:
  struct Camera {
    kernels::Shot<Real> shot;
    CameraArrays arrays{};
  };

  std::vector<Camera> cameras_;
};

}  // namespace droves
