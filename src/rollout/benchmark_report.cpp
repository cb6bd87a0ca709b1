#include "rollout/benchmark_report.hpp"

#include <array>
#include <iomanip>
#include <sstream>

#include "rollout/json.hpp"
#include "rollout/precision.hpp"

namespace droves::rollout {
namespace {

/// As text, because JSON readers round integers of 64 bits.
std::string hash_text(std::uint64_t hash) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::hex << std::setfill('0') << std::setw(16) << hash;
  return text.str();
}

std::string decimal_text(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

constexpr std::array column_widths{8, 9, 9, 9, 6, 11, 11, 16};

std::string table_line(const std::array<std::string, column_widths.size()>& cells) {
  std::ostringstream line;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    line << (index > 0 ? "  " : "") << std::setw(column_widths[index]) << cells[index];
  }
  return line.str() + '\n';
}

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
  return table_line({"worlds", "steps/s", "min", "max", "failed", "base height", "bytes/world", "state hash"});
}

std::string benchmark_line(const Benchmark& result) {
  return table_line({std::to_string(result.worlds), rate_text(result.steps_per_second),
                     rate_text(result.min_steps_per_second), rate_text(result.max_steps_per_second),
                     std::to_string(result.failed_worlds),
                     result.mean_base_height ? decimal_text(*result.mean_base_height, 4) + " m" : "-",
                     std::to_string(result.bytes_per_world), hash_text(result.state_hash)});
}

std::string rate_text(double rate) {
  if (rate >= 1e6) return decimal_text(rate / 1e6, 2) + " M";
  if (rate >= 1e3) return decimal_text(rate / 1e3, 1) + " k";
  return decimal_text(rate, 0);
}

}  // namespace droves::rollout
