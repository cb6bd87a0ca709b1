#include "backend/array_checks.hpp"

#include <array>

#include "backend/choose_device.hpp"
#include "droves/error.hpp"

namespace droves {

std::string describe_array(DataType type, const Array::Shape& shape) {
  constexpr std::array names{"f32", "f64", "u32", "u8", "i32", "bytes"};
  std::string sizes;
  for (const std::int64_t size : shape) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  return "(" + sizes + ") of " + names.at(static_cast<std::size_t>(type));
}

void expect_array(const Array& array, const std::string& role, DataType type, const Array::Shape& shape,
                  std::optional<Device> device) {
  if (array.type() != type || array.shape() != shape) {
    throw InputError(role + " is " + describe_array(array.type(), array.shape()) + ", expected " +
                     describe_array(type, shape));
  }
  if (device && array.device() != *device) {
    throw InputError(role + " is on " + describe_device(array.device()) + ", expected " + describe_device(*device));
  }
}

}  // namespace droves
