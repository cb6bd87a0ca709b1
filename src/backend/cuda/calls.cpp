#include "backend/cuda/calls.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace droves::backend::cuda {
namespace {

/// The driver's functions for a thread's current context. The runtime has only cudaSetDevice to put a device back, and
/// that makes a context on it: on GPU 0, for a caller who has chosen none.
struct Contexts {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  int (*get_current)(void**) = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  int (*set_current)(void*) = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
};

const Contexts& contexts() {
  static const Contexts found;
  if (found.get_current == nullptr || found.set_current == nullptr)
    throw std::runtime_error("no NVIDIA driver is installed");
  return found;
}

std::string advice_on(cudaError_t result) {
  switch (result) {
    case cudaErrorInitializationError:
      return "; a process that was forked after CUDA had started cannot use a GPU, so have multiprocessing use the "
             "start method `spawn`";
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
      return "; this build has only PTX for this GPU, which a driver for CUDA " + release_of(driver_version()) +
             " cannot compile; update the driver to CUDA " + release_of(CUDART_VERSION) +
             ", or build again with CUDAARCHS=native";
    case cudaErrorDevicesUnavailable:
      return "; another process may hold this GPU in exclusive mode";
    default:
      return "";
  }
}

}  // namespace

void check(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // so that it is not blamed on someone else's next call
  throw std::runtime_error(std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(result) +
                           advice_on(result));
}

int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

std::string release_of(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

OnDevice::OnDevice(int device) : set_context_(contexts().set_current) {
  contexts().get_current(&context_before_);
  int before = -1;
  if (context_before_ != nullptr) check(cudaGetDevice(&before), "find the current device");
  if (before != device) check(cudaSetDevice(device), "select the device");
}

OnDevice::~OnDevice() { set_context_(context_before_); }

}  // namespace droves::backend::cuda
