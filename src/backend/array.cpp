#include "droves/array.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "backend/array_checks.hpp"
#include "backend/memory.hpp"
#include "droves/error.hpp"

namespace droves {
namespace {

/// Calls `work` with a null pointer of the array's element type.
template <class Work>
auto with_type(DataType type, Work work) {
  switch (type) {
    case DataType::f32:
      return work(static_cast<float*>(nullptr));
    case DataType::f64:
      return work(static_cast<double*>(nullptr));
    case DataType::u32:
      return work(static_cast<std::uint32_t*>(nullptr));
    case DataType::i32:
      return work(static_cast<std::int32_t*>(nullptr));
    case DataType::u8:
    case DataType::byte:
      break;
  }
  return work(static_cast<std::uint8_t*>(nullptr));
}

}  // namespace

Array::Array(std::shared_ptr<void> data, DataType type, Shape shape, Device device)
    : data_(std::move(data)), type_(type), shape_(std::move(shape)), device_(device) {
  if (shape_.empty() || std::ranges::min(shape_) < 0) {
    throw InputError("an array needs at least one axis, and no negative size");
  }
}

Array Array::zeros(DataType type, Shape shape, Device device) {
  Array array(nullptr, type, std::move(shape), device);
  array.data_ = backend::allocate(device, array.bytes());
  return array;
}

std::size_t Array::size() const {
  return std::accumulate(shape_.begin(), shape_.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t Array::bytes() const {
  return size() * with_type(type_, []<class T>(T* /*type*/) { return sizeof(T); });
}

Array Array::rows(std::int64_t first, std::int64_t count) const {
  if (first < 0 || count < 0 || count > shape_[0] - first) {
    throw InputError(std::to_string(count) + " rows from row " + std::to_string(first) + " on are not all within " +
                     describe_array(type_, shape_));
  }
  Shape shape = shape_;
  shape[0] = count;
  const std::size_t skipped = first == 0 ? 0 : bytes() / shape_[0] * first;
  return {std::shared_ptr<void>(data_, static_cast<std::byte*>(data()) + skipped), type_, std::move(shape), device_};
}

Array Array::copy_to(Device device) const {
  Array copy = zeros(type_, shape_, device);
  copy.copy_from(*this);
  return copy;
}

void Array::copy_from(const Array& source) const {
  expect_array(source, "the source", type_, shape_);
  backend::copy(data(), device_, source.data(), source.device_, bytes());
}

std::vector<double> Array::values() const {
  const Array host = device_ == Device{} ? *this : copy_to({});
  return with_type(type_, [&]<class T>(T* /*type*/) {
    const T* first = static_cast<const T*>(host.data());
    return std::vector<double>(first, first + size());
  });
}

void Array::assign(std::span<const double> values) const {
  if (values.size() != size()) {
    throw InputError(std::to_string(values.size()) + " values cannot fill " + describe_array(type_, shape_));
  }
  const Array host = zeros(type_, shape_, {});
  with_type(type_, [&]<class T>(T* /*type*/) {
    std::ranges::transform(values, static_cast<T*>(host.data()), [](double value) { return static_cast<T>(value); });
  });
  copy_from(host);
}

}  // namespace droves
