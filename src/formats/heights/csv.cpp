#include <algorithm>
#include <span>

#include "base/csv.hpp"
#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"
#include "formats/heights/heights.hpp"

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

using Cells = std::vector<Names>;

/// Whether fields count up from 0 or 1, as the labels that a data frame gives its columns and rows.
bool count_up(const Names& fields, std::size_t highest_start = 1) {
  const auto first =
      static_cast<std::size_t>(std::clamp<double>(csv_number(fields.front()).value_or(0), 0, highest_start));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(first + i)) return false;
  }
  return true;
}

/// Whether the `first` row or column holds such labels, and no heights. A ramp counts up too, but so does its `next`.
bool are_labels(const Names& first, const Names& next, bool has_fractions, const std::string& subject,
                Warnings& warnings) {
  if (first.size() < 2 || !count_up(first) || count_up(next, 2)) return false;
  const bool is_plain = first.size() >= (has_fractions ? 3 : 8);
  warn(warnings, subject,
       "it counts " + first[0] + ", " + first[1] + ", ... as the labels of a data frame do, " +
           (is_plain ? "and is left out; to keep it as heights, write " + first[0] + ".0"
                     : "but is read as heights; if it is not, save the file with header=False and index=False"));
  return is_plain;
}

/// The index of the first row, and of the first column, that holds heights.
std::pair<std::size_t, std::size_t> skip_labels(const Cells& cells, const std::string& subject, Warnings& warnings) {
  if (cells.size() < 2 || cells[0].size() < 2) return {0, 0};
  if (cells[0][0].empty() && count_up({cells[0].begin() + 1, cells[0].end()})) return {1, 1};
  if (cells[0].size() + 1 == cells[1].size() && count_up(cells[0])) return {1, 1};  // with no label for the index
  Names first_column;
  Names next_column;
  bool has_fractions = false;
  for (const Names& row : cells) {
    first_column.push_back(row.front());
    next_column.push_back(row.size() > 1 ? row[1] : "");
    for (const std::string& field : row) has_fractions |= field.find_first_of(".,eE") != std::string::npos;
  }
  if (are_labels(cells[0], cells[1], has_fractions, subject + ": its first row", warnings)) return {1, 0};
  return {0, are_labels(first_column, next_column, has_fractions, subject + ": its first column", warnings) ? 1 : 0};
}

}  // namespace

Heights read_csv(const std::string& bytes, const std::string& subject, Warnings& warnings) {
  const std::string text = decode_text(bytes);
  const std::vector<std::string_view> lines = csv_lines(text);
  const CsvLines grid(std::ranges::find_if_not(lines, may_be_title), lines.end());
  const char separator = grid_separator(grid.empty() ? lines : grid);
  const std::size_t columns = grid.empty() ? 0 : csv_fields(grid.front(), separator).size();
  Cells cells;
  Names subjects;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    Names fields = csv_fields(lines[i], separator);
    if (fields.empty() || (columns > 0 && i < lines.size() - grid.size() && is_title(fields, columns))) continue;
    cells.push_back(std::move(fields));
    subjects.push_back(subject + ": line " + std::to_string(i + 1));
  }
  const auto [first_row, first_column] = skip_labels(cells, subject, warnings);
  Heights heights;
  for (std::size_t r = first_row; r < cells.size(); ++r) {
    std::vector<double> row;
    for (std::size_t c = first_column; c < cells[r].size(); ++c) row.push_back(height_in(cells[r][c], subjects[r]));
    heights.append_row(row, subjects[r]);
  }
  return heights;
}

}  // namespace droves::scene
