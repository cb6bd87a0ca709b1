#include "step/threaded_backend.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <bit>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#include "backend/cpu/products.hpp"
#include "backend/memory.hpp"

namespace droves::test {
namespace {

constexpr int team_lanes = 4;
constexpr int teams = 2;
constexpr int threads = teams * team_lanes;

class Warp {
 public:
  using Words = std::array<std::uint32_t, threads>;

  /// For the whole warp, as on a GPU. A team past the end of the batch relies on that to read its neighbour's world.
  void sync() { barrier_.arrive_and_wait(); }

  /// Every thread's word. Relaxed, as a shuffle is no memory fence; each word travels with the number of its turn.
  Words exchange(int thread, std::uint32_t word) {
    const std::uint64_t turn = ++turns_.at(thread);
    auto& slots = slots_.at(turn % 2);
    slots.at(thread).store(turn << 32U | word, std::memory_order_relaxed);
    Words words{};
    for (int other = 0; other < threads; ++other) {
      std::uint64_t slot = 0;
      while ((slot = slots.at(other).load(std::memory_order_relaxed)) >> 32U != turn) std::this_thread::yield();
      words.at(other) = static_cast<std::uint32_t>(slot);
    }
    return words;
  }

 private:
  std::barrier<> barrier_{threads};
  std::array<std::array<std::atomic<std::uint64_t>, threads>, 2> slots_{};
  std::array<std::uint64_t, threads> turns_{};
};

struct ThreadTeam {
  static constexpr int lanes = team_lanes;
  static constexpr bool in_shared_memory = false;
  Warp* warp;
  int thread;

  [[nodiscard]] int lane() const { return thread % lanes; }
  void sync() const { warp->sync(); }
  static void let_others_catch_up() {}

  [[nodiscard]] std::array<double, lanes> of_all_lanes(double x) const {
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const Warp::Words high = warp->exchange(thread, bits >> 32U);
    const Warp::Words low = warp->exchange(thread, static_cast<std::uint32_t>(bits));
    std::array<double, lanes> values{};
    for (int i = 0, other = thread - lane(); i < lanes; ++i, ++other) {
      values.at(i) = std::bit_cast<double>(std::uint64_t{high.at(other)} << 32U | low.at(other));
    }
    return values;
  }
  [[nodiscard]] double sum(double x) const {
    const std::array<double, lanes> values = of_all_lanes(x);
    return std::accumulate(values.begin(), values.end(), 0.0);
  }
  template <class Number>
  [[nodiscard]] Number largest(Number x) const {
    return static_cast<Number>(std::ranges::max(of_all_lanes(x)));
  }

  int claim(int count, int& used) const {
    const Warp::Words counts = warp->exchange(thread, count);
    const auto* mine = counts.begin() + (thread - lane());
    const int first = used + static_cast<int>(std::accumulate(mine, mine + lane(), 0U));
    used += static_cast<int>(std::accumulate(mine, mine + lanes, 0U));
    return first;
  }
  int claim_if(bool wanted, int& used) const { return claim(wanted ? 1 : 0, used); }

  [[nodiscard]] bool any(bool condition) const {
    int count = 0;
    claim_if(condition, count);
    return count > 0;
  }
  [[nodiscard]] int most(int count) const { return static_cast<int>(std::ranges::max(warp->exchange(thread, count))); }
  [[nodiscard]] bool any_in_step(bool condition) const { return most(condition ? 1 : 0) > 0; }
};

class ThreadedBackend final : public backend::Backend<double> {
 public:
  [[nodiscard]] Device device() const override { return {}; }
  [[nodiscard]] std::string name() const override { return "threads"; }
  [[nodiscard]] int schedule_width() const override { return team_lanes; }
  [[nodiscard]] bool has_limb_mapping() const override { return false; }
  void prepare(const backend::Context<double>& context) override { context_ = context; }
  void multiply(const backend::GramProducts<double>& work) override { backend::multiply_on_cpu(work, 1); }
  void synchronize() override {}

  void run(const backend::Job<double>& job) override {
    // All ones is a NaN, so scratch that is used before it is written spoils the result.
    std::vector<std::shared_ptr<void>> memory;
    const auto poisoned = [&](std::size_t bytes) {
      return static_cast<std::byte*>(std::memset(memory.emplace_back(backend::allocate({}, bytes)).get(), 0xFF, bytes));
    };
    Warp warp;
    std::vector<std::jthread> lanes;
    for (int team = 0; team < teams; ++team) {
      const kernels::ScratchLayout& layout = context_.layout;
      const kernels::TeamScratch scratch(layout, poisoned(layout.fast_bytes), poisoned(layout.spill_bytes));
      for (int lane = 0; lane < team_lanes; ++lane) {
        lanes.emplace_back([&, scratch, team, lane] { run_lane({&warp, team * team_lanes + lane}, scratch, job); });
      }
    }
  }

 private:
  void run_lane(ThreadTeam team, const kernels::TeamScratch& scratch, const backend::Job<double>& job) const {
    for (int first = 0; first < context_.batch.worlds; first += teams) {
      const kernels::World<double> world({context_.batch, first + team.thread / team_lanes}, context_.layout, scratch);
      std::visit([&](const auto& chosen) { chosen(team, context_.model, world); }, job);
      team.sync();
    }
  }

  backend::Context<double> context_;
};

}  // namespace

std::unique_ptr<backend::Backend<double>> make_threaded_backend() { return std::make_unique<ThreadedBackend>(); }

}  // namespace droves::test
