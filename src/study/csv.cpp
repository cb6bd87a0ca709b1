#include "study/csv.hpp"

#include <charconv>
#include <cmath>

#include "base/numbers.hpp"

namespace droves::study {
namespace {

std::string field(std::string text) {
  const std::size_t start = text.find_first_not_of(' ');
  const bool is_formula = start != std::string::npos && text.find_first_of("=+-@\t\r\n") == start;
  if (is_formula || parse_number(text)) text.insert(text.begin(), '\'');
  // Some spreadsheets also split at semicolons and tabs.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

class Lines {
 public:
  Lines(std::size_t lines, std::size_t cells, Precision precision)
      : line_(cells * longest_cell, '\0'), end_(line_.data()), precision_(precision) {
    text_.reserve(lines * cells * (precision == Precision::f32 ? 12 : 21));
  }

  template <class Number>
  void add(Number number) {
    end_ = std::to_chars(end_, end_ + longest_cell - 1, number).ptr;
    *end_++ = ',';
  }

  void add_value(double value) {
    if (std::isnan(value)) {
      *end_++ = ',';
    } else if (precision_ == Precision::f32) {
      add(static_cast<float>(value));
    } else {
      add(value);
    }
  }

  void end_line() {
    end_[-1] = '\n';
    text_.append(line_.data(), end_);
    end_ = line_.data();
  }

  std::string take() { return std::move(text_); }

 private:
  static constexpr std::size_t longest_cell = sizeof("-2.2250738585072014e-308");  // its null stands for the comma

  std::string text_;
  std::string line_;
  char* end_;
  Precision precision_;
};

}  // namespace

std::string csv_header(std::span<const std::string> names) {
  std::string line;
  for (const std::string& name : names) line += field(name) + ',';
  line.back() = '\n';
  return line;
}

std::string csv_rows(const Rows& rows, std::size_t first, std::size_t count, Precision precision) {
  Lines lines(count, rows.columns.size() + 3, precision);
  for (std::size_t row = first; row < first + count; ++row) {
    lines.add(rows.first_world + static_cast<std::int64_t>(row));
    for (const std::vector<double>& column : rows.columns) lines.add_value(column[row]);
    lines.add(rows.status[row]);
    rows.unsettled_steps.empty() ? lines.add_value(NAN) : lines.add(rows.unsettled_steps[row]);
    lines.end_line();
  }
  return lines.take();
}

std::string csv_trajectory(const Trajectory& trajectory, std::size_t width, Precision precision) {
  Lines lines(trajectory.values.size() / width, width + 1, precision);
  for (std::span values(trajectory.values); !values.empty(); values = values.subspan(width)) {
    lines.add(trajectory.world);
    for (const double value : values.first(width)) lines.add_value(value);
    lines.end_line();
  }
  return lines.take();
}

}  // namespace droves::study
