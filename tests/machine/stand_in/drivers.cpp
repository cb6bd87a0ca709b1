#include "backend/cuda/runtime.hpp"
#include "backend/cuda/services.hpp"
#include "stand_in.hpp"
#include "support/catch.hpp"

namespace droves::backend::cuda {

template <class Real>
Kernel service_kernel(const Job<Real>& /*job*/) {
  return {nullptr, 8, 8, FastScratch::either, false, 128};
}
template Kernel service_kernel(const Job<float>&);

namespace {

bool is_unusable_for(const std::string& words) { return why_unusable(0).value_or("").find(words) != std::string::npos; }

}  // namespace

TEST_CASE("a launch has the attribute of CUDA 12.5 only where the driver knows it") {
  const int driver = GENERATE(12020, 12040, 12050, 13000);
  stand_in() = {.driver = driver};
  CHECK(why_unusable(0) == std::nullopt);
  CHECK(stand_in().launches == 1);
  CHECK(stand_in().launch_had_carveout == (driver >= 12050 && CUDART_VERSION >= 12050));
  CHECK(stand_in().function_has_carveout != stand_in().launch_had_carveout);
}

TEST_CASE("a GPU on which a kernel fails is not usable") {
  stand_in() = {.running = cudaErrorIllegalInstruction};
  CHECK(is_unusable_for("finish the queued work"));
}

TEST_CASE("PTX that the driver cannot compile comes with advice") {
  stand_in() = {.driver = 12080, .loading = cudaErrorUnsupportedPtxVersion};
  CHECK(is_unusable_for("which a driver for CUDA 12.8 cannot compile; update the driver"));
}

TEST_CASE("work on the second GPU makes no context on the first, which another process may hold") {
  stand_in() = {};
  if (GENERATE(false, true)) stand_in().taken = {0};
  CHECK(gpu_count() == 2);
  CHECK(why_unusable(1) == std::nullopt);
  allocate(1, 8);
  wait_for(1, nullptr);
  CHECK(stand_in().contexts == std::set{1});
  CHECK(stand_in().current == -1);
}

TEST_CASE("the caller's own device is put back") {
  stand_in() = {.current = 0};
  synchronize(1);
  CHECK(stand_in().current == 0);
}

}  // namespace droves::backend::cuda
