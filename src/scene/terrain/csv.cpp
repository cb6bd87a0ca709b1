#include <algorithm>
#include <span>

#include "scene/terrain/heights.hpp"
#include "scene/text/csv.hpp"
#include "scene/text/file.hpp"
#include "scene/text/messages.hpp"

namespace droves::scene {
namespace {

using CsvLines = std::span<const std::string_view>;

/// Whether a line begins with a word, or has nothing.
bool may_be_title(std::string_view line) {
  const std::string_view content = csv_content(line);
  if (content.empty()) return true;
  const auto first = static_cast<unsigned char>(content.front());
  return (first >= 'A' && first <= 'Z') || (first >= 'a' && first <= 'z') || first >= 0x80;
}

/// A line that may name the columns, with or without one for an index, is no title: it would head a table of points.
bool is_title(const std::vector<std::string>& fields, std::size_t columns) {
  if (std::ranges::any_of(fields, [](const std::string& field) { return csv_number(field).has_value(); })) return false;
  return fields.size() != columns && (fields.size() == 1 || fields.size() + 1 != columns);
}

/// Where a semicolon separates the fields, a comma can only be a decimal mark.
char grid_separator(CsvLines lines) {
  for (const char separator : {';', ','}) {
    const auto has_it = [&](std::string_view line) { return line.find(separator) != std::string_view::npos; };
    if (std::any_of(lines.begin(), lines.end(), has_it)) return separator;
  }
  return ' ';
}

double height_in(const std::string& field, const std::string& subject) {
  const std::optional<double> number = csv_number(field);
  if (!number) {
    refuse(subject, quote(field) + " is not a number; the file holds only heights, without a header or gaps, and a" +
                        " note begins with `# `");
  }
  return *number;
}

}  // namespace

Heights read_csv(const std::string& bytes, const std::string& subject) {
  const std::string text = decode_text(bytes);
  const std::vector<std::string_view> lines = csv_lines(text);
  const CsvLines grid(std::ranges::find_if_not(lines, may_be_title), lines.end());
  const char separator = grid_separator(grid.empty() ? lines : grid);
  const std::size_t columns = grid.empty() ? 0 : csv_fields(grid.front(), separator).size();
  Heights heights;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::vector<std::string> fields = csv_fields(lines[i], separator);
    if (columns > 0 && i < lines.size() - grid.size() && is_title(fields, columns)) continue;
    const std::string line_subject = subject + ": line " + std::to_string(i + 1);
    std::vector<double> row;
    row.reserve(fields.size());
    for (const std::string& field : fields) row.push_back(height_in(field, line_subject));
    if (!row.empty()) heights.append_row(row, line_subject);
  }
  return heights;
}

}  // namespace droves::scene
