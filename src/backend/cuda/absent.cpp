#include "backend/backend.hpp"
#include "backend/cuda/runtime.hpp"
#include "backend/render.hpp"
#include "droves/error.hpp"

// A build without CUDA refuses every use of a GPU.
namespace droves::backend {
namespace {

constexpr const char* reason =
    "this build of droves has no CUDA support; install the CUDA toolkit, and build again with DROVES_CUDA on";

}  // namespace

int cuda::gpu_count() { return 0; }

bool cuda::is_lost_to_fork() { return false; }

std::vector<cuda::Gpu> cuda::list_gpus() { return {}; }

std::optional<std::string> cuda::why_no_blas() { return reason; }
std::string cuda::blas_version() { return {}; }

std::optional<std::string> cuda::why_unusable(int /*device*/) { return reason; }

std::shared_ptr<void> cuda::allocate(int /*device*/, std::size_t /*bytes*/) { throw InputError(reason); }

void cuda::copy(int /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { throw InputError(reason); }

void cuda::synchronize(int /*device*/) { throw InputError(reason); }

bool cuda::is_capturing(int /*device*/) { return false; }

void cuda::wait_for(int /*device*/, void* /*stream*/) { throw InputError(reason); }

std::size_t cuda::free_bytes(int /*device*/) { throw InputError(reason); }

template <class Real>
void cuda::render(const kernels::Shot<Real>& /*shot*/, int /*device*/) {
  throw InputError(reason);
}

template void cuda::render(const kernels::Shot<float>&, int);
template void cuda::render(const kernels::Shot<double>&, int);

template <class Real>
std::unique_ptr<Backend<Real>> make_cuda_backend(int /*device_index*/, const CudaChoices& /*choices*/) {
  throw InputError(reason);
}

template std::unique_ptr<Backend<float>> make_cuda_backend(int, const CudaChoices&);
template std::unique_ptr<Backend<double>> make_cuda_backend(int, const CudaChoices&);

}  // namespace droves::backend
