#pragma once

#include <algorithm>
#include <vector>

#include "kernels/sensors/tables.hpp"
#include "model/flat_model.hpp"
#include "simulator/storage.hpp"

namespace droves {

namespace scene {
struct Scene;
}

/// In steps.
int longest_sensor_delay(const scene::Scene& scene, int sensor);

/// A scene's sensors in the memory of a device: their tables, and for each world their history and readings.
template <class Real>
class SensorBank {
 public:
  SensorBank() = default;
  /// Uploads the tables. Throws InputError if the sensors are too large to index.
  SensorBank(const scene::Scene& scene, const model::FlatModel<Real>& flat, Storage& storage);

  [[nodiscard]] std::size_t bytes_per_world() const;
  /// Called once, before the first reset. The batch gets room for what a step must leave for the sensors.
  void allocate(Storage& storage, kernels::Batch<Real>& batch);
  /// Of a call that has so many steps `left`, how many may be taken before a sensor must look.
  [[nodiscard]] int steps_until_due(int left) const {
    return sees_every_step_ ? 1 : std::max(left - longest_reach_, 1);
  }

  [[nodiscard]] const kernels::Sensors<Real>& tables() const { return tables_; }
  /// The longest for which a sensor has room [steps].
  [[nodiscard]] int delay_of(int sensor) const { return delays_.at(sensor); }
  /// In the order of the scene's sensors. That of a camera is a snapshot.
  [[nodiscard]] const std::vector<Array>& readings() const { return readings_; }

 private:
  kernels::Sensors<Real> tables_;
  std::vector<Array::Shape> shapes_;  ///< of one world's readings
  std::size_t numbers_ = 0;           ///< in all of them
  std::vector<Array> readings_;
  std::vector<int> delays_;
  bool sees_every_step_ = false;
  int longest_reach_ = 0;
  int changes_ = 0;  ///< the lengths of the batch's `velocity_change` and `contact_sites`
  int sites_ = 0;
};

}  // namespace droves
