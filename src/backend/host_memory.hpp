#pragma once

#include <cstddef>
#include <filesystem>

namespace droves::backend {

/// How much more this process can take: the least of what the machine, its control groups and its address space leave.
/// `root` holds the kernel's `proc` and `sys`.
std::size_t available_host_bytes(const std::filesystem::path& root = "/");

}  // namespace droves::backend
