#include "backend/cuda/blas.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "backend/backend.hpp"
#include "backend/cuda/calls.hpp"
#include "backend/cuda/runtime.hpp"
#include "backend/memory.hpp"

namespace droves::backend::cuda {
namespace {

constexpr std::size_t workspace_bytes = std::size_t{32} << 20;  // as NVIDIA advises for Hopper

/// A copy that the process already has, such as PyTorch's, or the system's, or else that of the toolkit that built us.
void* open_library() {
  const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  for (const std::string& file : {name, DROVES_CUDA_LIBRARIES "/" + name}) {
    if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw std::runtime_error("cannot load " + name + "; install cuBLAS, or add its folder to LD_LIBRARY_PATH");
}

template <class Function>
Function* find(const char* name) {
  static void* const library = open_library();
  void* address = dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(std::string("cuBLAS has no function ") + name);
  return reinterpret_cast<Function*>(address);
}

#define DROVES_CUBLAS(function) find<decltype(function)>(#function)

void check_blas(cublasStatus_t result, const char* action) {
  if (result == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS failed to ") + action + ": " +
                           DROVES_CUBLAS(cublasGetStatusString)(result));
}

auto* batched_product(float /*type*/) { return DROVES_CUBLAS(cublasSgemmStridedBatched); }
auto* batched_product(double /*type*/) { return DROVES_CUBLAS(cublasDgemmStridedBatched); }
auto* single_product(float /*type*/) { return DROVES_CUBLAS(cublasSgemm_v2); }
auto* single_product(double /*type*/) { return DROVES_CUBLAS(cublasDgemm_v2); }

/// Handles that are not in use, by device. None is destroyed: that waits for the device, which would spoil a graph
/// that is being captured when Python's collector frees the handle's owner.
class IdleHandles {
 public:
  cublasHandle_t take(int device) {
    const std::scoped_lock lock(mutex_);
    if (const auto idle = handles_.extract(device)) return idle.mapped();
    const OnDevice on(device);
    cublasHandle_t handle = nullptr;
    check_blas(DROVES_CUBLAS(cublasCreate_v2)(&handle), "start");
    return handle;
  }

  void put_back(int device, cublasHandle_t handle) {
    const std::scoped_lock lock(mutex_);
    handles_.emplace(device, handle);
  }

 private:
  std::mutex mutex_;
  std::multimap<int, cublasHandle_t> handles_;
};

}  // namespace

std::optional<std::string> why_no_blas() {
  try {
    open_library();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return std::nullopt;
}

std::string blas_version() {
  std::string version;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    check_blas(DROVES_CUBLAS(cublasGetProperty)(part, &number), "tell its version");
    version.append(version.empty() ? "" : ".").append(std::to_string(number));
  }
  return version;
}

Blas::Blas(int device) : device_(device) {
  static const auto idle = std::make_shared<IdleHandles>();
  handle_.reset(idle->take(device), [pool = idle, device](cublasHandle_t handle) { pool->put_back(device, handle); });
}

void Blas::reserve_workspace() { workspace_ = backend::allocate({Device::Kind::cuda, device_}, workspace_bytes); }

void Blas::prepare(bool on_tensor_cores) const {
  static auto* const set_stream = DROVES_CUBLAS(cublasSetStream_v2);
  static auto* const set_workspace = DROVES_CUBLAS(cublasSetWorkspace_v2);
  static auto* const set_mode = DROVES_CUBLAS(cublasSetMathMode);
  check_blas(set_stream(handle_.get(), stream_of(device_)), "choose a stream");
  // Choosing a stream makes it forget the workspace.
  if (workspace_) check_blas(set_workspace(handle_.get(), workspace_.get(), workspace_bytes), "take its workspace");
  check_blas(set_mode(handle_.get(), on_tensor_cores ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
             "choose a precision");
}

template <class Real>
void Blas::multiply(const GramProducts<Real>& work) const {
  static auto* const product = batched_product(Real{});
  const OnDevice on(device_);
  prepare(/*on_tensor_cores=*/false);
  const Real one = 1;
  const Real zero = 0;
  const std::int64_t factor_size = std::int64_t{work.rows} * work.columns;
  const std::int64_t product_size = std::int64_t{work.rows} * work.rows;
  // cuBLAS reads by columns, so it sees each factor transposed.
  for (int first = 0; first < work.count; first += work.group) {
    const Real* factors = work.factors + first * factor_size;
    check_blas(product(handle_.get(), CUBLAS_OP_T, CUBLAS_OP_N, work.rows, work.rows, work.columns, &one, factors,
                       work.columns, factor_size, factors, work.columns, factor_size, &zero,
                       work.products + first * product_size, work.rows, product_size, work.group),
               "multiply matrices");
  }
}

template <class Real>
void Blas::multiply(const MatrixProduct<Real>& work) const {
  static auto* const product = single_product(Real{});
  const OnDevice on(device_);
  prepare(work.on_tensor_cores);
  const Real one = 1;
  const Real zero = 0;
  // Read by columns, this is result^T = right^T * left^T.
  check_blas(product(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, work.columns, work.rows, work.depth, &one,
                     work.right.data, work.right.row_stride, work.left.data, work.left.row_stride, &zero,
                     work.result.data, work.result.row_stride),
             "multiply matrices");
}

template void Blas::multiply(const MatrixProduct<float>&) const;
template void Blas::multiply(const MatrixProduct<double>&) const;
template void Blas::multiply(const GramProducts<float>&) const;
template void Blas::multiply(const GramProducts<double>&) const;

}  // namespace droves::backend::cuda
