#pragma once

#include <memory>

#include "backend/cuda/kernel_table.hpp"

namespace droves::backend::cuda {

/// How a kernel is launched on a batch, with the device memory of its teams. None of this changes a result.
class LaunchPlan {
 public:
  struct Needs {
    int worlds;
    std::size_t fast_bytes;   ///< for a team
    std::size_t spill_bytes;  ///< for a team
    bool use_shared_memory;
  };

  LaunchPlan(int device, Kernel kernel, const Needs& needs);
  /// Queues the kernel on the current stream. The pointers are to its Context and its job.
  void launch(const void* context, const void* job) const;

 private:
  int device_;
  const void* function_;
  int blocks_ = 0;
  int block_threads_ = 32;
  std::size_t shared_bytes_ = 0;
  unsigned shared_percent_ = 100;  ///< of the most that an SM can have; the rest is cache
  bool launch_takes_percent_ = false;
  std::shared_ptr<void> spill_;
  std::shared_ptr<void> fast_;
  std::shared_ptr<void> lanes_;
};

}  // namespace droves::backend::cuda
