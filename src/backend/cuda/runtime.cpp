#include "backend/cuda/runtime.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "backend/cuda/calls.hpp"
#include "backend/cuda/launch_plan.hpp"
#include "backend/cuda/services.hpp"

namespace droves::backend::cuda {

namespace {

/// Set in the child of a fork.
bool forked = false;
[[maybe_unused]] const int notes_forks = pthread_atfork(nullptr, nullptr, [] { forked = true; });

Gpu describe_gpu(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describe the device");
  return {static_cast<const char*>(properties.name),
          std::to_string(properties.major) + '.' + std::to_string(properties.minor), properties.totalGlobalMem};
}

std::optional<std::string> why_not_listed(int device) {
  const int driver = driver_version();
  if (driver == 0) return "no NVIDIA driver is installed";
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaSuccess && device < count) return std::nullopt;
  if (result == cudaErrorInsufficientDriver) {
    cudaGetLastError();
    return "the NVIDIA driver is for CUDA " + release_of(driver) + ", and droves was built with CUDA " +
           release_of(CUDART_VERSION) + "; update the driver, or build with an older toolkit";
  }
  if (result == cudaErrorNoDevice) {
    cudaGetLastError();
    count = 0;
  } else {
    check(result, "list the GPUs");
  }
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return "there is no GPU " + std::to_string(device) + "; found " + std::to_string(count) +
         (visible != nullptr ? std::string(", and CUDA_VISIBLE_DEVICES is \"") + visible + '"' : "");
}

void free_on_gpu(int device, void* start) {
  try {
    const OnDevice on(device);
    const Releasing releasing;
    cudaFree(start);
  } catch (const std::runtime_error&) {
    return;  // the memory has gone with the context
  }
}

/// Launches a kernel on no worlds, in the same way as every other, and waits for it.
void try_a_launch(int device, const Kernel& kernel, const kernels::TakeWritesJob<float>& job) {
  const Context<float> nothing{};
  LaunchPlan(device, kernel, {.worlds = 0, .fast_bytes = 0, .spill_bytes = 0, .use_shared_memory = true})
      .launch(&nothing, &job);
  synchronize(device);
}

}  // namespace

int gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();  // why_unusable gives the reason
  return 0;
}

bool is_lost_to_fork() {
  if (!forked) return false;
  const bool lost = cudaSetDevice(0) == cudaErrorInitializationError;
  cudaGetLastError();
  return lost;
}

std::vector<Gpu> list_gpus() {
  const int count = gpu_count();
  std::vector<Gpu> gpus(count);
  for (int device = 0; device < count; ++device) gpus[device] = describe_gpu(device);
  return gpus;
}

std::optional<std::string> why_unusable(int device) {
  try {
    if (auto reason = why_not_listed(device)) return reason;
    const OnDevice on(device);
    cudaFuncAttributes attributes{};
    const kernels::TakeWritesJob<float> job{};
    const Kernel kernel = service_kernel(Job<float>(job));
    const cudaError_t result = cudaFuncGetAttributes(&attributes, kernel.function);
    if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction) {
      cudaGetLastError();
      return "this build has no code for compute capability " + describe_gpu(device).compute_capability +
             "; from 7.5 on, build again with that in CUDAARCHS, without its point";
    }
    check(result, "load this build's code on the GPU");
    if (!is_capturing(device)) try_a_launch(device, kernel, job);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return std::nullopt;
}

std::shared_ptr<void> allocate(int device, std::size_t bytes) {
  const OnDevice on(device);
  void* start = nullptr;
  const cudaError_t result = cudaMalloc(&start, std::max<std::size_t>(bytes, 1));
  if (result == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(result, "allocate memory");
  std::shared_ptr<void> memory(start, [device](void* owned) { free_on_gpu(device, owned); });
  check(cudaMemsetAsync(start, 0, bytes, stream_of(device)), "clear memory");
  return memory;
}

void copy(int device, void* to, const void* from, std::size_t bytes) {
  const OnDevice on(device);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(device)), "copy memory");
}

void synchronize(int device) {
  const OnDevice on(device);
  check(cudaStreamSynchronize(stream_of(device)), "finish the queued work");
}

bool is_capturing(int device) {
  const OnDevice on(device);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream_of(device), &status), "describe the stream");
  return status != cudaStreamCaptureStatusNone;
}

void wait_for(int device, void* stream) {
  const OnDevice on(device);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
  const std::shared_ptr<CUevent_st> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, static_cast<cudaStream_t>(stream)), "order two streams");
  check(cudaStreamWaitEvent(stream_of(device), event), "order two streams");
}

std::size_t free_bytes(int device) {
  const OnDevice on(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure the free memory");
  return free;
}

}  // namespace droves::backend::cuda
