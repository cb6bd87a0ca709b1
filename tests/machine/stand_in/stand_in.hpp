#pragma once

#include <cuda_runtime_api.h>

#include <set>

/// A machine with two GPUs, as far as droves' host code can tell.
struct StandIn {
  int driver = CUDART_VERSION;
  std::set<int> taken{};              ///< GPUs that another process holds in exclusive mode
  cudaError_t loading = cudaSuccess;  ///< what loading a kernel gives
  cudaError_t running = cudaSuccess;  ///< what waiting for one gives

  int current = -1;          ///< the GPU of this thread's context, if it has one
  std::set<int> contexts{};  ///< the GPUs on which this process has made one
  int launches = 0;
  bool function_has_carveout = false;
  bool launch_had_carveout = false;
};

StandIn& stand_in();
