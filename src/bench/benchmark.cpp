#include "bench/benchmark.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "base/hash.hpp"
#include "bench/median.hpp"

namespace droves::bench {
namespace {

void run_control_periods(Simulator& simulator, std::int64_t steps) {
  const std::int64_t period = simulator.config().control_period();
  for (std::int64_t done = 0; done < steps; done += period) {
    simulator.step_with_control(static_cast<int>(std::min(period, steps - done)));
  }
  simulator.synchronize();
}

double timed_episode(Simulator& simulator, std::int64_t steps) {
  simulator.reset();
  simulator.synchronize();
  const Stopwatch watch;
  run_control_periods(simulator, steps);
  return static_cast<double>(steps) * static_cast<double>(simulator.worlds()) / watch.seconds();
}

std::uint64_t hash_state(const Simulator& simulator) {
  Hash hash;
  for (const Array& array : {simulator.q(), simulator.v()}) {
    const Array host = array.copy_to(Device{});
    hash.add({static_cast<const char*>(host.data()), host.bytes()});
  }
  return hash.value();
}

std::optional<double> mean_base_height(const Simulator& simulator) {
  if (simulator.free_bodies().empty()) return std::nullopt;
  const std::vector<double> q = simulator.q().values();
  const std::vector<double> status = simulator.status().values();
  const std::size_t width = q.size() / status.size();
  const std::size_t z_index = simulator.free_bodies().front().q_index + 2;
  double sum = 0;
  for (std::size_t world = 0; world < status.size(); ++world) {
    if (status[world] == 0) sum += q[world * width + z_index];
  }
  return sum / static_cast<double>(std::ranges::count(status, 0));
}

std::int64_t failed_worlds(const Simulator& simulator) {
  return simulator.worlds() - std::ranges::count(simulator.status().values(), 0);
}

/// The first episode is the one that `run` simulates, so its end state does not depend on the number of repeats.
void warm_up(Simulator& simulator, const Stopwatch& since_start, Benchmark& result) {
  run_control_periods(simulator, 1);
  result.seconds_to_first_step = since_start.seconds();
  run_control_periods(simulator, result.steps - 1);
  result.failed_worlds = failed_worlds(simulator);
  result.mean_base_height = mean_base_height(simulator);
  result.state_hash = hash_state(simulator);
}

void measure(Simulator& simulator, Benchmark& result) {
  std::vector<double> rates(result.repeats);
  for (double& rate : rates) {
    rate = timed_episode(simulator, result.steps);
    result.failed_worlds = std::max(result.failed_worlds, failed_worlds(simulator));
  }
  result.steps_per_second = median(rates);
  result.min_steps_per_second = std::ranges::min(rates);
  result.max_steps_per_second = std::ranges::max(rates);
}

}  // namespace

Benchmark benchmark(Simulator& simulator, int repeats, const Stopwatch& since_start) {
  Benchmark result;
  result.device = simulator.device_name();
  result.precision = simulator.precision();
  result.worlds = simulator.worlds();
  result.steps = simulator.config().steps();
  result.repeats = repeats;
  result.bytes_per_world = simulator.bytes_per_world();
  if (result.steps < 1 || repeats < 1)
    throw InputError("a benchmark needs a positive duration and at least one repeat");

  warm_up(simulator, since_start, result);
  measure(simulator, result);
  return result;
}

}  // namespace droves::bench
