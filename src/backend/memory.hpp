#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "droves/array.hpp"

namespace droves::backend {

/// Zeroed memory that frees itself, aligned to 64 bytes. Throws InputError if there is not enough.
std::shared_ptr<void> allocate(Device device, std::size_t bytes);

/// Comes after the work that is queued on either side. A copy within one GPU is only queued; any other is waited for.
void copy(void* to, Device to_device, const void* from, Device from_device, std::size_t bytes);

/// How much more can be allocated.
std::size_t available_bytes(Device device);

/// For messages, as in "1.5 GiB".
std::string describe_bytes(double bytes);

}  // namespace droves::backend
