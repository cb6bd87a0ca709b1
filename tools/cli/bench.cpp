#include <iomanip>
#include <iostream>

#include "rollout/benchmark_report.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/notes.hpp"

namespace droves::cli {
namespace {

std::vector<Options> batches(const BenchArguments& arguments) {
  const Options& common = arguments.simulation.options;
  if (arguments.world_counts.empty()) return {common};
  std::vector<Options> all;
  for (const std::int64_t worlds : arguments.world_counts) all.emplace_back(common).worlds = worlds;
  return all;
}

}  // namespace

void bench(const BenchArguments& arguments, const rollout::Stopwatch& since_process_start) {
  const Config config = Config::from_file(arguments.simulation.config, arguments.simulation.overrides);
  note_warnings(config.warnings());

  std::vector<rollout::Benchmark> results;
  for (const Options& options : batches(arguments)) {
    const bool first = results.empty();
    Simulator simulator(config, options);
    if (first) note_device(simulator, options);
    results.push_back(rollout::benchmark(simulator, arguments.repeats, since_process_start));
    // A process has one first step; later batches only waited for the earlier ones.
    results.back().seconds_to_first_step = results.front().seconds_to_first_step;
    if (arguments.json) continue;
    std::cout << (first ? rollout::benchmark_heading() : "") << rollout::benchmark_line(results.back()) << std::flush;
  }

  if (arguments.json) {
    std::cout << rollout::benchmark_json(results);
  } else {
    std::cout << "The first step was done " << std::fixed << std::setprecision(2)
              << results.front().seconds_to_first_step << " s after launch.\n";
  }
}

}  // namespace droves::cli
