#pragma once

#include <string>
#include <vector>

// What this process may use of its machine.
namespace droves::rollout {

/// The numbers of the logical processors that it may run on.
std::vector<int> allowed_processors();
/// The cores behind those, of which each may have several.
int physical_cores();
/// How many GPUs can be used, counted up to `most`.
int gpu_count(int most);
std::string host_name();
/// What must be the same for two devices to give the same bits: `cpu (x86_64)` or `cuda (NVIDIA H200)`.
std::string device_kind(const std::string& device_name);

}  // namespace droves::rollout
