#include "rollout/summary.hpp"

#include "rollout/json.hpp"
#include "rollout/precision.hpp"

namespace droves::rollout {
namespace {

/// Of the result folder as a whole. It rises when a key or a column changes its meaning, not when one is added.
constexpr int format_version = 1;

Json failures_by_bit(const Failures& failures) {
  Json counts = Json::object();
  for (std::size_t index = 0; index < status_bits.size(); ++index) {
    counts[std::string(status_bits[index].name)] = failures.by_bit[index];
  }
  return counts;
}

Json column_statistics(const Summary& summary) {
  Json columns = Json::object();
  for (std::size_t index = 0; index < summary.columns.size(); ++index) {
    const Statistics& column = summary.columns[index];
    columns[summary.column_names[index]] = {
        {"mean", column.mean()}, {"std", column.standard_deviation()}, {"min", column.min()}, {"max", column.max()}};
  }
  return columns;
}

}  // namespace

std::string summary_json(const Simulator& simulator, const Summary& summary) {
  const Config& config = simulator.config();
  return json_text({
      {"format_version", format_version},
      {"droves_version", version()},
      {"device", simulator.device_name()},
      {"precision", precision_name(simulator.precision())},
      {"worlds", simulator.worlds()},
      {"seed", simulator.seed()},
      {"steps", summary.steps},
      {"timestep", config.timestep()},
      {"timing",
       {{"simulation_seconds", summary.simulation_seconds},
        {"writing_seconds", summary.writing_seconds},
        {"steps_per_second", summary.steps_per_second}}},
      {"failed_worlds", summary.failures.total},
      {"failed_worlds_by_status", failures_by_bit(summary.failures)},
      {"warnings", config.warnings()},
      {"columns", column_statistics(summary)},
  });
}

}  // namespace droves::rollout
