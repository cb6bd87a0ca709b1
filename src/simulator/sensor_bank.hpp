#pragma once

#include <memory>
#include <vector>

#include "droves/array.hpp"
#include "kernels/sensors/tables.hpp"
#include "model/flat_model.hpp"

namespace droves {

namespace scene {
struct Scene;
}

/// A scene's sensors in the memory of a device: their tables, and for each world their history and readings.
template <class Real>
class SensorBank {
 public:
  SensorBank() = default;
  /// Uploads the tables. Throws InputError if the sensors are too large to index.
  SensorBank(const scene::Scene& scene, const model::FlatModel<Real>& flat, Device device);

  [[nodiscard]] std::size_t bytes_per_world() const;
  /// Called once, before the first reset.
  void allocate(std::int64_t worlds);

  [[nodiscard]] const kernels::Sensors<Real>& tables() const { return tables_; }
  /// In the order of the scene's sensors.
  [[nodiscard]] const std::vector<Array>& readings() const { return readings_; }

 private:
  template <class T>
  T* reserve(std::size_t count);
  template <class T>
  kernels::Table<T> upload(const std::vector<T>& table);

  Device device_;
  kernels::Sensors<Real> tables_;
  std::vector<Array::Shape> shapes_;  ///< of one world's readings
  std::size_t numbers_ = 0;           ///< in all of them
  std::vector<Array> readings_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace droves
