#include <iomanip>
#include <iostream>

#include "rollout/benchmark_report.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/notes.hpp"
#include "tools/cli/progress_bar.hpp"

namespace droves::cli {
namespace {

rollout::Summary run_with_progress_bar(Simulator& simulator, const RunArguments& arguments) {
  const ProgressBar bar(rollout::steps_in_duration(simulator.config()), !arguments.quiet);
  return rollout::run(simulator, arguments.settings, [&bar](std::int64_t done) { bar.show(done); });
}

}  // namespace

void run(const RunArguments& arguments) {
  const SimulationArguments& simulation = arguments.simulation;
  const Config config = Config::from_file(simulation.config, simulation.overrides);
  note_warnings(config.warnings());
  Simulator simulator(config, simulation.options);
  if (!arguments.quiet) note_device(simulator, simulation.options);

  const rollout::Summary summary = run_with_progress_bar(simulator, arguments);
  note_failures(summary.failures, simulator.worlds());
  if (arguments.quiet) return;
  std::cout << simulator.worlds() << " worlds x " << summary.steps << " steps in " << std::fixed << std::setprecision(2)
            << summary.simulation_seconds << " s (" << rollout::rate_text(summary.steps_per_second) << " steps/s), "
            << summary.failures.total << " failed; results are in " << arguments.settings.folder.string() << '\n';
}

}  // namespace droves::cli
