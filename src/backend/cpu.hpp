#pragma once

#include <algorithm>

#include "backend/backend.hpp"
#include "backend/cpu_avx2.hpp"
#include "backend/cpu_products.hpp"
#include "backend/memory.hpp"
#include "backend/threads.hpp"

// Each precision is compiled in a file of its own, as it takes a while.
namespace droves::backend {

template <class Real>
class CpuBackend final : public Backend<Real> {
 public:
  explicit CpuBackend(int threads) : threads_(thread_count(threads)) {}

  [[nodiscard]] Device device() const override { return {}; }
  [[nodiscard]] std::string name() const override {
    return "cpu (" + std::to_string(threads_) + (threads_ == 1 ? " thread)" : " threads)");
  }
  [[nodiscard]] int schedule_width() const override { return 1; }

  void prepare(const Context<Real>& context) override {
    context_ = context;
    if (scratch_.empty()) fast_step_ = avx2_step(context.model.tier);
    if (scratch_.empty()) threads_ = std::min(threads_, context.batch.worlds);
    while (std::ssize(scratch_) < threads_) {
      scratch_.push_back({allocate({}, context.layout.fast_bytes), allocate({}, context.layout.spill_bytes)});
    }
  }

  void run(const Job<Real>& job) override {
    std::visit([&](const auto& chosen) { run_on_all(chosen); }, job);
  }

  void multiply(const GramProducts<Real>& work) override { multiply_on_cpu(work, threads_); }

  void synchronize() override {}

 private:
  struct Scratch {
    std::shared_ptr<void> fast, spill;
  };

  template <class Chosen>
  void run_on_all(const Chosen& job) {
    const int worlds = context_.batch.worlds;
    // Several pieces a thread, as worlds differ in their contacts.
    const int piece = std::clamp(worlds / (32 * threads_), 1, 64);
    share_among_threads(threads_, worlds, piece, [&](std::int64_t index, int thread) {
      run_on(static_cast<int>(index), scratch_[thread], job);
    });
  }

  /// Not inlined, so that every world runs the same instructions however the loop around it is compiled.
  template <class Chosen>
  [[gnu::noinline]] void run_on(int index, const Scratch& scratch, const Chosen& job) const {
    const kernels::TeamScratch lent(context_.layout, static_cast<std::byte*>(scratch.fast.get()),
                                    static_cast<std::byte*>(scratch.spill.get()));
    if constexpr (std::is_same_v<Chosen, kernels::StepJob<float>>) {
      if (fast_step_ != nullptr) return fast_step_(context_, index, lent, job);
    }
    job(kernels::SerialTeam{}, context_.model, kernels::World<Real>(context_.batch, index, context_.layout, lent));
  }

  int threads_;
  CpuStep fast_step_ = nullptr;
  Context<Real> context_;
  std::vector<Scratch> scratch_;
};

template <class Real>
std::unique_ptr<Backend<Real>> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend<Real>>(threads);
}

}  // namespace droves::backend
