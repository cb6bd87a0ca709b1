#include <algorithm>
#include <array>
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "base/numbers.hpp"
#include "base/shell.hpp"
#include "bench/report.hpp"
#include "cli/commands.hpp"
#include "cli/notes.hpp"
#include "droves/simulator.hpp"
#include "machine/installation.hpp"
#include "study/ranks.hpp"

namespace droves::cli {
namespace {

std::vector<Options> batches(const BenchArguments& arguments) {
  const Options& common = arguments.options;
  if (arguments.world_counts.empty()) return {common};
  std::vector<Options> all;
  for (const std::int64_t worlds : arguments.world_counts) all.emplace_back(common).worlds = worlds;
  return all;
}

/// Begins the lines in which ranks give their seconds, among whatever else they and their launcher print.
constexpr std::string_view marker = "droves-seconds";

std::vector<double> launch_ranks(const BenchArguments& arguments, const Program& program, int ranks,
                                 const std::string& device, const std::vector<std::int64_t>& batches) {
  std::vector<std::string> words = program.words;
  words.insert(words.end(), {"bench", arguments.source.file, "--scaling", "--as-rank", "--device", device,
                             "--precision", precision_name(arguments.options.precision), "--repeats",
                             std::to_string(arguments.repeats.value_or(1))});
  for (const std::string& change : study::with_batch(arguments.source, arguments.options).overrides) {
    words.push_back("--set=" + change);
  }
  for (const std::int64_t worlds : batches) words.push_back("--worlds=" + std::to_string(worlds));
  const std::string command = arguments.launcher + " -n " + std::to_string(ranks) + ' ' + shell_command(words);

  std::FILE* const pipe = popen((command + " </dev/null").c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start " + command);
  std::vector<double> seconds;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), pipe) != nullptr;) {
    std::istringstream parts(line.data());
    for (std::string word; parts >> word;) {
      if (word == marker && parts >> word) seconds.push_back(parse_number(word).value_or(0));
    }
  }
  if (pclose(pipe) == 0 && seconds.size() == batches.size()) return seconds;
  throw std::runtime_error("the ranks did not run: " + command +
                           "\nName another --launcher, or leave them out with --over");
}

bool can_launch(const BenchArguments& arguments) {
  std::optional<std::string> reason = why_no_mpi();
  if (!reason && arguments.launcher == "mpirun" && std::system("command -v mpirun >/dev/null") != 0) {
    reason = "there is no mpirun on the PATH; name another --launcher";
  }
  if (reason && !arguments.over.empty()) throw InputError("ranks cannot be measured: " + *reason);
  if (reason) note_warning("ranks are left out: " + *reason);
  return !reason;
}

void bench_scaling(const BenchArguments& arguments, const Program& program) {
  const study::Hooks hooks = plain_hooks(program);
  const Config config = study::load_study(study::with_batch(arguments.source, arguments.options), hooks).config;
  const auto wants = [&](const char* over) {
    return arguments.over.empty() || std::ranges::count(arguments.over, over) > 0;
  };
  bench::ScalingSettings settings;
  settings.options = arguments.options;
  settings.batches = arguments.world_counts;
  settings.seconds = arguments.seconds;
  settings.repeats = arguments.repeats.value_or(1);
  if (arguments.as_rank) {
    for (const double seconds : bench::time_on_ranks(config, settings, hooks)) {
      if (study::speaks_for_ranks()) std::cout << '\n' << marker << ' ' << exact_text(seconds) << '\n';
    }
    return;
  }

  if (arguments.options.device.starts_with("cuda") && !arguments.over.empty() && wants("threads")) {
    throw InputError("threads are measured on the CPU; leave out --device, or --over threads");
  }
  note_warnings(config.warnings());
  settings.over_threads = wants("threads");
  settings.over_ranks = wants("ranks") && can_launch(arguments);
  settings.over_batches = wants("batch");
  settings.launch = [&](int ranks, const std::string& device, const std::vector<std::int64_t>& batches) {
    return launch_ranks(arguments, program, ranks, device, batches);
  };
  const bench::Scaling scaling = bench::measure_scaling(config, settings, hooks);
  std::cout << (arguments.json ? bench::scaling_json(scaling) : bench::scaling_tables(scaling));
}

}  // namespace

void bench(const BenchArguments& arguments, const Program& program) {
  if (arguments.scaling) return bench_scaling(arguments, program);
  constexpr int usual_repeats = 5;
  const Config config = Config::from_file(arguments.source.file, arguments.source.overrides);
  if (config.scene().needs_python()) plain_hooks(program).needs_python();
  note_warnings(config.warnings());

  std::vector<bench::Benchmark> results;
  for (const Options& options : batches(arguments)) {
    const bool first = results.empty();
    Simulator simulator(config, options);
    set_plugins(simulator, program.plugins);
    if (first) note_device(simulator.device_name(), options.device);
    results.push_back(bench::benchmark(simulator, arguments.repeats.value_or(usual_repeats), program.since_start));
    // A process has one first step; later batches only waited for the earlier ones.
    results.back().seconds_to_first_step = results.front().seconds_to_first_step;
    if (arguments.json) continue;
    std::cout << (first ? bench::benchmark_heading() : "") << bench::benchmark_line(results.back()) << std::flush;
  }

  if (arguments.json) {
    std::cout << bench::benchmark_json(results);
  } else {
    std::cout << "The first step was done " << std::fixed << std::setprecision(2)
              << results.front().seconds_to_first_step << " s after launch.\n";
  }
}

}  // namespace droves::cli
