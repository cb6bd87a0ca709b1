#include "rollout/run.hpp"

#include "rollout/csv.hpp"
#include "rollout/result_folder.hpp"
#include "rollout/stopwatch.hpp"
#include "rollout/table.hpp"

namespace droves::rollout {
namespace {

Summary simulate(Simulator& simulator, std::int64_t steps, const Progress& progress) {
  const Stopwatch watch;
  advance(simulator, steps, Targets::by_control, progress);
  simulator.synchronize();

  Summary summary;
  summary.steps = steps;
  summary.simulation_seconds = watch.seconds();
  summary.steps_per_second =
      static_cast<double>(steps) * static_cast<double>(simulator.worlds()) / summary.simulation_seconds;
  summary.failures = count_failures(simulator);
  progress(steps);
  return summary;
}

/// Gathers the statistics on the way, so that the rows come to the host once.
void write_rows(const Simulator& simulator, PendingFile& file, Summary& summary) {
  const Stopwatch watch;
  const Table table(simulator);
  summary.column_names = table.names();
  summary.columns.resize(table.names().size());

  file.write(csv_header(table.names()));
  table.for_each_row([&](const Row& row) {
    file.write(csv_line(row, simulator.precision()));
    if (row.status != 0) return;
    for (std::size_t index = 0; index < row.values.size(); ++index) summary.columns[index].add(row.values[index]);
  });
  summary.writing_seconds = watch.seconds();
}

}  // namespace

Summary run(Simulator& simulator, const RunSettings& settings, const Progress& progress) {
  const std::int64_t steps = steps_in_duration(simulator.config());
  prepare_result_folder(settings.folder, settings.overwrite);
  Summary summary = simulate(simulator, steps, progress);

  PendingFile worlds_file(settings.folder / worlds_file_name);
  PendingFile summary_file(settings.folder / summary_file_name);
  write_rows(simulator, worlds_file, summary);
  summary_file.write(summary_json(simulator, summary));
  commit_results(worlds_file, summary_file);
  return summary;
}

}  // namespace droves::rollout
