#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace droves {

/// `u8` is a flag, and `byte` a level of colour.
enum class DataType { f32, f64, u32, u8, i32, byte };

/// Where memory lives and steps run.
struct Device {
  enum class Kind { cpu, cuda };
  Kind kind = Kind::cpu;
  int index = 0;  ///< the CUDA device's number

  bool operator==(const Device&) const = default;
};

/// A dense row-major array on the host or a GPU. Copies are views of the same memory, and keep it alive.
class Array {
 public:
  using Shape = std::vector<std::int64_t>;

  Array() = default;
  /// A view of `data`. To lend memory that outlives the view, pass a pointer whose deleter does nothing.
  Array(std::shared_ptr<void> data, DataType type, Shape shape, Device device);
  /// A new array of zeros.
  static Array zeros(DataType type, Shape shape, Device device);

  /// A host pointer or a CUDA device pointer, as `device()` says.
  [[nodiscard]] void* data() const { return data_.get(); }
  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t bytes() const;

  /// The entries `[first, first + count)` of the first axis, as a view.
  [[nodiscard]] Array rows(std::int64_t first, std::int64_t count) const;
  /// A copy on `device`. Waits for the work that writes this array.
  [[nodiscard]] Array copy_to(Device device) const;
  /// Overwrites this array with one of the same type and shape, from any device.
  void copy_from(const Array& source) const;
  /// All values, converted and copied to the host.
  [[nodiscard]] std::vector<double> values() const;
  /// Overwrites all values from the host.
  void assign(std::span<const double> values) const;

 private:
  std::shared_ptr<void> data_;
  DataType type_ = DataType::f32;
  Shape shape_{0};
  Device device_;
};

}  // namespace droves
