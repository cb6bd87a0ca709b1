#include "backend/cuda/launch_plan.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "backend/cuda/calls.hpp"
#include "backend/memory.hpp"

namespace droves::backend::cuda {

LaunchPlan::LaunchPlan(int device, Kernel kernel, const Needs& needs) : device_(device), function_(kernel.function) {
  const OnDevice on(device);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, function_), "load a kernel");
  const int most_shared =
      attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device) - static_cast<int>(attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(function_, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared), "load a kernel");
  const auto scratch_of = [&](int threads) { return threads / kernel.team_lanes * needs.fast_bytes; };
  const bool keeps_together = kernel.keeps_together;
  const bool in_shared = kernel.fast_scratch == FastScratch::shared ||
                         (kernel.fast_scratch == FastScratch::either && needs.use_shared_memory &&
                          scratch_of(32) <= static_cast<std::size_t>(most_shared));

  // The smallest block that lets an SM hold the most teams; or the largest, as long as every SM gets one.
  const int sms = attribute(cudaDevAttrMultiProcessorCount, device);
  const std::int64_t threads_an_sm = (std::int64_t{needs.worlds} * kernel.world_lanes + sms - 1) / sms;
  int blocks_per_sm = 0;
  for (int threads = 32; threads <= kernel.most_block_threads; threads += keeps_together ? 32 : threads) {
    const std::size_t bytes =
        in_shared ? scratch_of(threads) : kernel.block_shared_bytes + threads / 32 * kernel.warp_shared_bytes;
    // The limb mapping has its rows in the cache, which is what the shared memory leaves.
    const bool leaves_cache = kernel.warp_shared_bytes > 0 && threads > 32;
    if (bytes > static_cast<std::size_t>(leaves_cache ? most_shared / 4 * 3 : most_shared)) break;
    int fit = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, function_, threads, bytes), "size a launch");
    const bool is_better = keeps_together ? fit > 0 : fit * threads > blocks_per_sm * block_threads_;
    if (!is_better) continue;
    blocks_per_sm = fit;
    block_threads_ = threads;
    shared_bytes_ = bytes;
    if (keeps_together && threads >= threads_an_sm) break;
  }
  if (blocks_per_sm == 0) throw std::logic_error("the chosen kernel does not fit this GPU");

  // As many teams as are resident at once, unless their memory would crowd out everything else.
  const Device where{Device::Kind::cuda, device};
  const std::size_t block_teams = block_threads_ / kernel.team_lanes;
  const std::size_t block_bytes =
      block_teams * (needs.spill_bytes + (in_shared ? 0 : needs.fast_bytes)) + block_threads_ / 32 * kernel.warp_bytes;
  const std::size_t affordable = available_bytes(where) / 4 / std::max<std::size_t>(block_bytes, 1);
  const auto resident = static_cast<std::size_t>(blocks_per_sm) * sms;
  const std::size_t block_worlds = block_threads_ / kernel.world_lanes;
  const std::size_t needed = (needs.worlds + block_worlds - 1) / block_worlds;
  blocks_ = static_cast<int>(std::max<std::size_t>(std::min({affordable, resident, needed}), 1));

  // Left alone, the driver sets aside shared memory for all the blocks that could fit, and little cache remains.
  const std::size_t used =
      (blocks_ + sms - 1) / sms *
      (shared_bytes_ + attributes.sharedSizeBytes + attribute(cudaDevAttrReservedSharedMemoryPerBlock, device));
  const auto whole = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device));
  shared_percent_ = static_cast<unsigned>(std::min<std::size_t>((100 * used + whole - 1) / whole, 100));

  // A driver before 12.5 takes that only as a setting of the function, which all of its plans share.
  launch_takes_percent_ = std::min(CUDART_VERSION, driver_version()) >= 12050;
  if (!launch_takes_percent_) {
    check(cudaFuncSetAttribute(function_, cudaFuncAttributePreferredSharedMemoryCarveout,
                               static_cast<int>(shared_percent_)),
          "load a kernel");
  }

  if (needs.spill_bytes > 0) spill_ = backend::allocate(where, blocks_ * block_teams * needs.spill_bytes);
  if (!in_shared) fast_ = backend::allocate(where, blocks_ * block_teams * needs.fast_bytes);
  if (kernel.warp_bytes > 0) lanes_ = backend::allocate(where, kernel.warp_bytes * blocks_ * (block_threads_ / 32));
}

void LaunchPlan::launch(const void* context, const void* job) const {
  const OnDevice on(device_);
  TeamMemory memory{static_cast<std::byte*>(spill_.get()), static_cast<std::byte*>(fast_.get()),
                    static_cast<std::byte*>(lanes_.get())};
  std::array<void*, 3> arguments{const_cast<void*>(context), &memory, const_cast<void*>(job)};
  cudaLaunchConfig_t config{dim3(blocks_), dim3(block_threads_), shared_bytes_, stream_of(device_), nullptr, 0};
#if CUDART_VERSION >= 12050
  cudaLaunchAttribute split{};
  split.id = cudaLaunchAttributePreferredSharedMemoryCarveout;
  split.val.sharedMemCarveout = shared_percent_;
  config.attrs = &split;
  config.numAttrs = launch_takes_percent_ ? 1 : 0;
#endif
  check(cudaLaunchKernelExC(&config, function_, arguments.data()), "launch a kernel");
}

}  // namespace droves::backend::cuda
