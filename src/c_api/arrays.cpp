#include "c_api/arrays.hpp"

#include <cstdint>
#include <limits>
#include <stdexcept>

#include "c_api/call.hpp"

namespace droves::c_api {
namespace {

static_assert(DataType{DROVES_F32} == DataType::f32 && DataType{DROVES_F64} == DataType::f64 &&
              DataType{DROVES_U32} == DataType::u32 && DataType{DROVES_U8} == DataType::u8 &&
              DataType{DROVES_I32} == DataType::i32 && DataType{DROVES_BYTE} == DataType::byte);

Array::Shape read_shape(const DrovesArray& array, const std::string& role) {
  if (array.rank < 1 || array.rank > DROVES_MAX_RANK) {
    refuse_constant((role + ".rank").c_str(), array.rank, "1 to DROVES_MAX_RANK");
  }
  Array::Shape shape(array.shape, array.shape + array.rank);
  std::int64_t room = std::numeric_limits<std::int64_t>::max() / std::int64_t{sizeof(double)};
  for (const std::int64_t size : shape) {
    if (size < 0 || size > room) throw InputError(role + ".shape has the impossible size " + std::to_string(size));
    room /= std::max<std::int64_t>(size, 1);
  }
  return shape;
}

void expect_count(const Array& array, const double* values, std::size_t count) {
  if (count != array.size()) {
    throw InputError("count is " + std::to_string(count) + ", but the array has " + std::to_string(array.size()) +
                     " values");
  }
  if (count > 0) need(values, "values");
}

/// Converting a real number that an integer type cannot hold is undefined.
void expect_representable(DataType type, std::span<const double> values) {
  if (type == DataType::f32 || type == DataType::f64) return;
  const std::int64_t least = type == DataType::i32 ? INT32_MIN : 0;
  const std::int64_t most = type == DataType::i32 ? INT32_MAX : type == DataType::u32 ? UINT32_MAX : UINT8_MAX;
  const auto fits = [&](double value) {
    return value >= static_cast<double>(least) && value <= static_cast<double>(most);
  };
  if (!std::ranges::all_of(values, fits)) {
    throw InputError("the values for this array must be from " + std::to_string(least) + " to " + std::to_string(most));
  }
}

}  // namespace

Device read_device(DrovesDevice device) {
  if (device.kind == DROVES_DEVICE_CPU) return {};
  if (device.kind != DROVES_DEVICE_CUDA) {
    refuse_constant("device.kind", device.kind, "DROVES_DEVICE_CPU or DROVES_DEVICE_CUDA");
  }
  if (device.index < 0) refuse_constant("device.index", device.index, "0 or more");
  return {Device::Kind::cuda, device.index};
}

DrovesDevice describe(Device device) {
  return {device.kind == Device::Kind::cpu ? DROVES_DEVICE_CPU : DROVES_DEVICE_CUDA, device.index};
}

Array borrow(const DrovesArray* array, const char* role) {
  const DrovesArray& given = need(array, role);
  if (given.type < DROVES_F32 || given.type > DROVES_BYTE) {
    refuse_constant((std::string(role) + ".type").c_str(), given.type,
                    "DROVES_F32, DROVES_F64, DROVES_U32, DROVES_U8, DROVES_I32 or DROVES_BYTE");
  }
  Array view(std::shared_ptr<void>(std::shared_ptr<void>(), given.data), DataType{given.type}, read_shape(given, role),
             read_device(given.device));
  if (given.data == nullptr && view.size() > 0) throw InputError(std::string(role) + ".data is null");
  return view;
}

std::optional<Array> borrow_optional(const DrovesArray* array, const char* role) {
  if (array == nullptr) return std::nullopt;
  return borrow(array, role);
}

DrovesArray describe(const Array& array) {
  if (array.shape().size() > DROVES_MAX_RANK) throw std::logic_error("an array has too many axes for the C API");
  DrovesArray view{.data = array.data(),
                   .device = describe(array.device()),
                   .type = static_cast<int32_t>(array.type()),
                   .rank = static_cast<int32_t>(array.shape().size()),
                   .shape = {}};
  std::ranges::copy(array.shape(), view.shape);
  return view;
}

Output::Output(std::optional<Array> given, Device device) : given_(std::move(given)) {
  if (given_ && given_->device() == Device{} && device != Device{}) {
    staged_ = Array::zeros(given_->type(), given_->shape(), device);
  }
}

void Output::deliver() const {
  if (staged_) given_->copy_from(*staged_);
}

}  // namespace droves::c_api

using namespace droves::c_api;

DrovesResult droves_read(const DrovesArray* array, double* values, size_t count) {
  return guarded([&] {
    const droves::Array source = borrow(array, "array");
    expect_count(source, values, count);
    std::ranges::copy(source.values(), values);
  });
}

DrovesResult droves_write(const DrovesArray* array, const double* values, size_t count) {
  return guarded([&] {
    const droves::Array target = borrow(array, "array");
    expect_count(target, values, count);
    expect_representable(target.type(), {values, count});
    target.assign({values, count});
  });
}

DrovesResult droves_copy(const DrovesArray* to, const DrovesArray* from) {
  return guarded([&] { borrow(to, "to").copy_from(borrow(from, "from")); });
}
