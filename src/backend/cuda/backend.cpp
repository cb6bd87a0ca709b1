#include "backend/backend.hpp"

#include <array>
#include <optional>

#include "backend/cuda/blas.hpp"
#include "backend/cuda/calls.hpp"
#include "backend/cuda/launch_plan.hpp"
#include "backend/cuda/runtime.hpp"
#include "backend/cuda/services.hpp"

namespace droves::backend {
namespace cuda {
namespace {

template <class Real>
bool steps_with_limbs(const kernels::Model<Real>& model, const CudaChoices& choices) {
  // On terrain most of a small robot's step is collision detection, for which a team has twice the lanes.
  const bool teams_are_faster = std::is_same_v<Real, float> && model.terrain.exists() && model.limbs.size == 0;
  return model.limbs.size != kernels::none && (choices.mapping == Mapping::limbs || !teams_are_faster);
}

/// The choice depends on the model alone, so a world's bits do not depend on the batch.
template <class Real>
Kernel step_kernel(const Context<Real>& context, const CudaChoices& choices) {
  if (steps_with_limbs(context.model, choices)) return limbs(context.model.limbs);
  if constexpr (std::is_same_v<Real, double>) return general_f64();
  // Four such worlds fit the shared memory of every supported card. With larger ones an SM holds too few narrow teams
  // to keep busy.
  constexpr int largest_small = 15 * 1024;
  const bool small = context.layout.fast_bytes <= largest_small;
  return small && !context.model.parallel_rows && choices.use_shared_memory && !choices.whole_warps ? small_f32()
                                                                                                    : general_f32();
}

/// The jobs of a task need no rows, and an SM holds more worlds without them.
template <class Real>
bool needs_rows(const Job<Real>& job) {
  return !std::holds_alternative<kernels::TaskJob<Real>>(job) && !std::holds_alternative<kernels::ActJob<Real>>(job);
}

template <class Real>
Context<Real> without_rows(Context<Real> context) {
  kernels::ScratchLayout& layout = context.layout;
  const int freed = layout.bodies - layout.rows;
  for (int* offset : {&layout.bodies, &layout.candidates, &layout.balls, &layout.queue, &layout.posted})
    *offset -= freed;
  const auto end =
      static_cast<int>(layout.posted + kernels::ScratchLayout::posted_points * sizeof(kernels::PostedPoint<Real>));
  layout.fast_bytes = (end + 63) / 128 * 128 + 64;  // the two teams of a warp start half of the banks apart
  return context;
}

template <class Real>
class CudaBackend final : public Backend<Real> {
 public:
  CudaBackend(int index, const CudaChoices& choices) : index_(index), choices_(choices) {}

  [[nodiscard]] Device device() const override { return {Device::Kind::cuda, index_}; }
  [[nodiscard]] std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index_), "describe the device");
    return "cuda:" + std::to_string(index_) + " (" + static_cast<const char*>(properties.name) + ")";
  }
  [[nodiscard]] int schedule_width() const override { return narrowest_team; }

  [[nodiscard]] bool has_limb_mapping() const override { return choices_.mapping != Mapping::teams; }

  [[nodiscard]] bool watches_within_launch() const override { return steps_with_limbs(context_.model, choices_); }

  void prepare(const Context<Real>& context) override {
    context_ = context;
    lean_context_ = without_rows(context);
    plan(kernels::StepJob<Real>{});
  }

  void get_ready(const Job<Real>& job) override { plan(job); }

  void run(const Job<Real>& job) override {
    plan(job).launch(&context_for(job), std::visit([](const auto& chosen) -> const void* { return &chosen; }, job));
  }

  void multiply(const GramProducts<Real>& work) override {
    if (!blas_) blas_.emplace(index_);
    blas_->multiply(work);
  }

  void synchronize() override { cuda::synchronize(index_); }

 private:
  [[nodiscard]] const Context<Real>& context_for(const Job<Real>& job) const {
    return needs_rows(job) ? context_ : lean_context_;
  }

  /// Made at a job's first use, so that start-up loads only the kernels that are needed.
  const LaunchPlan& plan(const Job<Real>& job) {
    std::optional<LaunchPlan>& made = plans_.at(job.index());
    if (made) return *made;
    const bool is_step = std::holds_alternative<kernels::StepJob<Real>>(job);
    const kernels::ScratchLayout& layout = context_for(job).layout;
    return made.emplace(index_, is_step ? step_kernel(context_, choices_) : service_kernel(job),
                        LaunchPlan::Needs{.worlds = context_.batch.worlds,
                                          .fast_bytes = static_cast<std::size_t>(layout.fast_bytes),
                                          .spill_bytes = is_step ? layout.spill_bytes : 0,
                                          .use_shared_memory = choices_.use_shared_memory});
  }

  int index_;
  CudaChoices choices_;
  Context<Real> context_, lean_context_;
  std::optional<Blas> blas_;
  std::array<std::optional<LaunchPlan>, std::variant_size_v<Job<Real>>> plans_;
};

}  // namespace
}  // namespace cuda

template <class Real>
std::unique_ptr<Backend<Real>> make_cuda_backend(int device_index, const CudaChoices& choices) {
  return std::make_unique<cuda::CudaBackend<Real>>(device_index, choices);
}

template std::unique_ptr<Backend<float>> make_cuda_backend(int, const CudaChoices&);
template std::unique_ptr<Backend<double>> make_cuda_backend(int, const CudaChoices&);

}  // namespace droves::backend
