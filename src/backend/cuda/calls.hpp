#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "droves/stream.hpp"

namespace droves::backend::cuda {

/// Throws if a call has failed, with advice where the cause is known.
void check(cudaError_t result, const char* action);

/// The newest release of CUDA that the driver supports, written as 12040 for 12.4. It is 0 without a driver.
int driver_version();
/// As in "12.4".
std::string release_of(int version);

/// Makes a device the current one for a while. The caller's own choice, such as PyTorch's, is put back.
class OnDevice {
 public:
  explicit OnDevice(int device);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();

 private:
  int (*set_context_)(void*);
  void* context_before_ = nullptr;
};

/// For giving back resources, which Python's collector may do at any time: that must not spoil the capture of a graph.
/// It fails only if the context is lost, which every other call reports, or as the process ends.
class Releasing {
 public:
  Releasing() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  Releasing(const Releasing&) = delete;
  Releasing& operator=(const Releasing&) = delete;
  ~Releasing() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline cudaStream_t stream_of(int device) {
  return static_cast<cudaStream_t>(current_stream({Device::Kind::cuda, device}));
}

inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describe the device");
  return value;
}

}  // namespace droves::backend::cuda
