#pragma once

#include <optional>
#include <string>

#include "droves/array.hpp"

namespace droves {

/// As in "(4096, 19) of f32".
std::string describe_array(DataType type, const Array::Shape& shape);

/// Throws InputError, naming `role`, unless the array has this type and shape, and lies on `device` if one is given.
void expect_array(const Array& array, const std::string& role, DataType type, const Array::Shape& shape,
                  std::optional<Device> device = {});

}  // namespace droves
