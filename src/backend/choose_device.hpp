#pragma once

#include <string>

#include "droves/array.hpp"

namespace droves {

/// The device that `auto`, `cpu`, `cuda` or `cuda:N` means here. Throws InputError if there is none.
Device choose_device(const std::string& name);
/// `cpu` or `cuda:N`.
std::string describe_device(Device device);

}  // namespace droves
