#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// What the rest of the library needs of CUDA, in terms that a build without it can offer too (absent.cpp).
namespace droves::backend::cuda {

struct Gpu {
  std::string name;
  std::string compute_capability;
  std::size_t bytes;
};

/// How many the driver shows, usable or not. Without a driver that works, none. It makes a context on none of them.
int gpu_count();
std::vector<Gpu> list_gpus();
/// Why cuBLAS cannot be loaded, or nothing if it can.
std::optional<std::string> why_no_blas();
/// Of the cuBLAS that is loaded, as in `13.0.2`.
std::string blas_version();
/// Whether this process was forked from one that had started CUDA, which leaves it no GPU.
bool is_lost_to_fork();
/// Why this device cannot be used, or nothing if a kernel has run on it.
std::optional<std::string> why_unusable(int device);

/// Zeroed memory, or null if there is not enough.
std::shared_ptr<void> allocate(int device, std::size_t bytes);
/// In any direction. It is only queued, on the current stream of `device`.
void copy(int device, void* to, const void* from, std::size_t bytes);
/// Waits for what is queued on the current stream.
void synchronize(int device);
bool is_capturing(int device);
/// Has the current stream wait for what is now queued on another.
void wait_for(int device, void* stream);
std::size_t free_bytes(int device);

}  // namespace droves::backend::cuda
