#include "bench/report.hpp"

#include <array>
#include <iomanip>
#include <sstream>

#include "base/json.hpp"
#include "base/shell.hpp"
#include "droves/simulator.hpp"

namespace droves::bench {
namespace {

std::string decimal_text(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

template <std::size_t Columns>
std::string table_line(const std::array<int, Columns>& widths, const std::array<std::string, Columns>& cells) {
  std::ostringstream line;
  for (std::size_t index = 0; index < Columns; ++index) {
    line << (index > 0 ? "  " : "") << std::setw(widths[index]) << cells[index];
  }
  return line.str() + '\n';
}

constexpr std::array benchmark_widths{8, 9, 9, 9, 6, 11, 11, 16};
constexpr std::array scaling_widths{8, 8, 8, 9, 8, 10};

double steps_per_second(const Scaling& scaling, const ScalingPoint& point) {
  return static_cast<double>(scaling.steps) * static_cast<double>(point.worlds) / point.seconds;
}

bool is_amdahls(const ScalingSeries& series) { return series.law == ScalingSeries::Law::amdahl; }

}  // namespace

std::string benchmark_json(std::span<const Benchmark> results) {
  Json list = Json::array();
  for (const Benchmark& result : results) {
    list.push_back({
        {"worlds", result.worlds},
        {"steps_per_second", result.steps_per_second},
        {"min_steps_per_second", result.min_steps_per_second},
        {"max_steps_per_second", result.max_steps_per_second},
        {"steps", result.steps},
        {"repeats", result.repeats},
        {"failed_worlds", result.failed_worlds},
        {"mean_base_height", result.mean_base_height ? Json(*result.mean_base_height) : Json()},
        {"state_hash", hash_text(result.state_hash)},
        {"bytes_per_world", result.bytes_per_world},
        {"device", result.device},
        {"precision", precision_name(result.precision)},
        {"seconds_to_first_step", result.seconds_to_first_step},
    });
  }
  return json_text(list);
}

std::string benchmark_heading() {
  return table_line(benchmark_widths,
                    {"worlds", "steps/s", "min", "max", "failed", "base height", "bytes/world", "state hash"});
}

std::string benchmark_line(const Benchmark& result) {
  return table_line(benchmark_widths, {std::to_string(result.worlds), rate_text(result.steps_per_second),
                                       rate_text(result.min_steps_per_second), rate_text(result.max_steps_per_second),
                                       std::to_string(result.failed_worlds),
                                       result.mean_base_height ? decimal_text(*result.mean_base_height, 4) + " m" : "-",
                                       std::to_string(result.bytes_per_world), hash_text(result.state_hash)});
}

std::string scaling_json(const Scaling& scaling) {
  Json list = Json::array();
  for (const ScalingSeries& series : scaling.series) {
    Json points = Json::array();
    for (const ScalingPoint& point : series.points) {
      points.push_back({{"count", series.over == "batch" ? Json(point.count) : Json(static_cast<int>(point.count))},
                        {"worlds", point.worlds},
                        {"seconds", point.seconds},
                        {"steps_per_second", steps_per_second(scaling, point)},
                        {"speedup", series.speedup(point)},
                        {"efficiency", series.efficiency(point)}});
      if (series.over == "ranks") points.back()["launch_seconds"] = point.launch_seconds;
    }
    const std::optional<double> fraction = series.serial_fraction();
    list.push_back({{"over", series.over},
                    {"law", is_amdahls(series) ? "amdahl" : "gustafson"},
                    {"device", series.device},
                    {"serial_fraction", fraction ? Json(*fraction) : Json()},
                    {"points", points}});
  }
  return json_text({{"physical_cores", scaling.physical_cores},
                    {"logical_processors", scaling.logical_processors},
                    {"steps", scaling.steps},
                    {"series", list}});
}

std::string scaling_tables(const Scaling& scaling) {
  std::string text = "Physical cores: " + std::to_string(scaling.physical_cores) +
                     ". Logical processors: " + std::to_string(scaling.logical_processors) + ".\n";
  for (const ScalingSeries& series : scaling.series) {
    const bool is_batch = series.over == "batch";
    const std::string work = is_amdahls(series) ? " with a fixed batch" : " with a growing batch";
    text += "\nOver " + (is_batch ? "batch sizes" : series.over + work) + ", on " + series.device + '\n';
    text += table_line(scaling_widths,
                       {is_batch ? "times" : series.over, "worlds", "seconds", "steps/s", "speed-up", "efficiency"});
    for (const ScalingPoint& point : series.points) {
      text += table_line(scaling_widths,
                         {decimal_text(point.count, 0), std::to_string(point.worlds), decimal_text(point.seconds, 3),
                          rate_text(steps_per_second(scaling, point)), decimal_text(series.speedup(point), 2),
                          decimal_text(100 * series.efficiency(point), 1) + "%"});
    }
    if (const std::optional<double> fraction = series.serial_fraction()) {
      text += std::string("Serial fraction (") + (is_amdahls(series) ? "Amdahl" : "Gustafson") +
              "): " + decimal_text(100 * *fraction, 2) + "%\n";
    }
    if (series.over == "ranks" && is_amdahls(series)) {
      text += "Starting and ending the most ranks took another " +
              decimal_text(series.points.back().launch_seconds, 2) + " s.\n";
    }
  }
  return text;
}

std::string rate_text(double rate) {
  if (rate >= 1e6) return decimal_text(rate / 1e6, 2) + " M";
  if (rate >= 1e3) return decimal_text(rate / 1e3, 1) + " k";
  return decimal_text(rate, 0);
}

}  // namespace droves::bench
