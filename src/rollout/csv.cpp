#include "rollout/csv.hpp"

#include <charconv>

namespace droves::rollout {
namespace {

std::string field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string csv_header(std::span<const std::string> names) {
  std::string line = "world,";
  for (const std::string& name : names) line += field(name) + ',';
  return line + "status\n";
}

std::string csv_line(const Row& row, Precision precision) {
  constexpr std::size_t longest_field = sizeof("-2.2250738585072014e-308");  // its null stands for the separator
  std::string line((row.values.size() + 2) * longest_field, '\0');
  char* end = line.data();
  const auto append = [&end](auto number, char separator) {
    end = std::to_chars(end, end + longest_field - 1, number).ptr;
    *end++ = separator;
  };

  append(row.world, ',');
  for (const double value : row.values) {
    if (precision == Precision::f32) {
      append(static_cast<float>(value), ',');
    } else {
      append(value, ',');
    }
  }
  append(row.status, '\n');
  line.resize(end - line.data());
  return line;
}

}  // namespace droves::rollout
