#pragma once

#include "backend/context.hpp"

namespace droves::backend::cuda {

/// Where the teams of a launch find their scratch in device memory.
struct TeamMemory {
  std::byte* spill;
  std::byte* fast;   ///< null if the fast scratch is in shared memory
  std::byte* lanes;  ///< of the limb mapping
};

/// Where a kernel can have its teams' fast scratch.
enum class FastScratch { shared, either, device };

/// A precompiled kernel, whose arguments are a Context, a TeamMemory and a job.
struct Kernel {
  const void* function;
  int world_lanes;
  int team_lanes;
  FastScratch fast_scratch;
  bool keeps_together;  ///< the warps of a block wait for each other, so it gains from large blocks
  int most_block_threads;
  std::size_t warp_bytes = 0;          ///< of the limb mapping's scratch in device memory
  std::size_t warp_shared_bytes = 0;   ///< and in shared memory
  std::size_t block_shared_bytes = 0;  ///< of its tables there
};

inline constexpr int narrowest_team = 8;

// The limb mapping.
Kernel limbs(const kernels::LimbTables<float>& tables);
Kernel limbs(const kernels::LimbTables<double>& tables);

// The team mapping's step kernels, each in a file of its own.
Kernel small_f32();    ///< 8 lanes: for worlds of which an SM holds many
Kernel general_f32();  ///< a whole warp: for any world
Kernel general_f64();  ///< 8 lanes: for any world

}  // namespace droves::backend::cuda
