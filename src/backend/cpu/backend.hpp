#pragma once

#include <algorithm>

#include "backend/backend.hpp"

#include "backend/cpu/products.hpp"
#include "backend/cpu/steps.hpp"
#include "backend/memory.hpp"
#include "backend/threads.hpp"

// Each precision is compiled in a file of its own, as it takes a while.
namespace droves::backend {

template <class Real>
void watch_alone(const Context<Real>& context, int world, const kernels::WatchedSteps<Real>& watched, int done) {
  kernels::watch(kernels::SerialTeam{}, context.model, {context.batch, world}, *watched.tables,
                 watched.steps_before + done);
}

/// The code that takes steps.
template <class Real>
struct CpuSteps {
  TeamStep<Real> team;
  LimbKernel<Real> (*limbs)(int size);  ///< null if teams take every step
};

template <class Real>
class CpuBackend final : public Backend<Real> {
 public:
  CpuBackend(int threads, CpuSteps<Real> steps)
      : all_threads_(thread_count(threads)), threads_(all_threads_), steps_(steps) {}

  [[nodiscard]] Device device() const override { return {}; }
  [[nodiscard]] std::string name() const override {
    return "cpu (" + std::to_string(threads_) + (threads_ == 1 ? " thread)" : " threads)");
  }
  [[nodiscard]] int schedule_width() const override { return 1; }
  [[nodiscard]] int threads() const override { return all_threads_; }

  [[nodiscard]] bool has_limb_mapping() const override { return steps_.limbs != nullptr; }

  [[nodiscard]] bool watches_within_launch() const override { return limbs_.step != nullptr; }

  void prepare(const Context<Real>& context) override {
    context_ = context;
    if (!scratch_.empty()) return;
    if (context.model.limbs.size != kernels::none) limbs_ = steps_.limbs(context.model.limbs.size);
    threads_ = std::min(threads_, context.batch.worlds);
    while (std::ssize(scratch_) < threads_) {
      scratch_.push_back({allocate({}, context.layout.fast_bytes), allocate({}, context.layout.spill_bytes),
                          allocate({}, limbs_.scratch_bytes)});
      if (limbs_.prepare != nullptr) limbs_.prepare(context, static_cast<std::byte*>(scratch_.back().lanes.get()));
    }
  }

  void run(const Job<Real>& job) override {
    std::visit([&](const auto& chosen) { run_on_all(chosen); }, job);
  }

  void multiply(const GramProducts<Real>& work) override { multiply_on_cpu(work, threads_); }

  void synchronize() override {}

 private:
  struct Scratch {
    std::shared_ptr<void> fast, spill, lanes;
  };

  [[nodiscard]] kernels::TeamScratch team_scratch(int thread) const {
    return {context_.layout, static_cast<std::byte*>(scratch_[thread].fast.get()),
            static_cast<std::byte*>(scratch_[thread].spill.get())};
  }

  /// Calls `work(first_world, thread)` for groups of so many worlds.
  template <class Work>
  void share_worlds(int group, Work work) const {
    const int groups = (context_.batch.worlds + group - 1) / group;
    // Several pieces a thread, as worlds differ in their contacts.
    const int piece = std::clamp(groups / (32 * threads_), 1, 64);
    share_among_threads(threads_, groups, piece,
                        [&](std::int64_t index, int thread) { work(static_cast<int>(index) * group, thread); });
  }

  template <class Chosen>
  void run_on_all(const Chosen& job) const {
    share_worlds(1, [&](int world, int thread) { run_alone(context_, world, team_scratch(thread), job); });
  }

  void run_on_all(const kernels::StepJob<Real>& job) const {
    share_worlds(limbs_.worlds, [&](int first_world, int thread) {
      if (limbs_.step == nullptr) return steps_.team(context_, first_world, team_scratch(thread), job);
      auto* const lanes = static_cast<std::byte*>(scratch_[thread].lanes.get());

      limbs_.step(context_, first_world, {lanes, steps_.team, team_scratch(thread), watch_alone<Real>}, job);
    });
  }

  int all_threads_;
  int threads_;  ///< no more than there are worlds
  CpuSteps<Real> steps_;
  LimbKernel<Real> limbs_;
  Context<Real> context_;
  std::vector<Scratch> scratch_;
};

}  // namespace droves::backend
