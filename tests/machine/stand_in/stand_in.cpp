#include "stand_in.hpp"

#include <array>
#include <cstdlib>

StandIn& stand_in() {
  static StandIn machine;
  return machine;
}

namespace {

std::array<int, 2> context_handles{0, 1};

/// As in CUDA, a thread without a context gets one on GPU 0.
cudaError_t in_context(cudaError_t result = cudaSuccess) {
  if (stand_in().current < 0) return cudaSetDevice(0) == cudaSuccess ? result : cudaErrorDevicesUnavailable;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name):
// CUDA's own names
extern "C" {

int cuCtxGetCurrent(void** context) {
  *context = stand_in().current < 0 ? nullptr : &context_handles.at(stand_in().current);
  return 0;
}
int cuCtxSetCurrent(void* context) {
  stand_in().current = context == nullptr ? -1 : *static_cast<int*>(context);
  return 0;
}

cudaError_t cudaSetDevice(int device) {
  if (stand_in().taken.contains(device)) return cudaErrorDevicesUnavailable;
  stand_in().contexts.insert(stand_in().current = device);
  return cudaSuccess;
}
cudaError_t cudaGetDevice(int* device) {
  *device = stand_in().current < 0 ? 0 : stand_in().current;
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) {
  *version = stand_in().driver;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  *value = which == cudaDevAttrMultiProcessorCount ? 4 : 100'000;
  return cudaSuccess;
}
cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute which, int) {
  if (which == cudaFuncAttributePreferredSharedMemoryCarveout) stand_in().function_has_carveout = true;
  return in_context();
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void*, int, size_t) {
  *blocks = 1;
  return in_context();
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void*, void**) {
  stand_in().launch_had_carveout = config->numAttrs > 0;
  if (stand_in().launch_had_carveout && stand_in().driver < 12050) return cudaErrorInvalidValue;
  ++stand_in().launches;
  return in_context();
}
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total = 1'000'000;
  return in_context();
}
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  return in_context();
}
cudaError_t cudaMalloc(void** start, size_t) {
  *start = &stand_in();
  return in_context();
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, const void*) { return in_context(stand_in().loading); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return in_context(stand_in().running); }
cudaError_t cudaFree(void*) { return in_context(); }
cudaError_t cudaMemsetAsync(void*, int, size_t, cudaStream_t) { return in_context(); }
cudaError_t cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t) { return in_context(); }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return in_context(); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned) { return in_context(); }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return in_context(); }
cudaError_t cudaEventDestroy(cudaEvent_t) { return in_context(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return in_context(); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "an error"; }
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter,readability-inconsistent-declaration-parameter-name)
