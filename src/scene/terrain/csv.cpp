#include <algorithm>

#include "scene/terrain/heights.hpp"
#include "scene/text/file.hpp"
#include "scene/text/messages.hpp"
#include "scene/text/names.hpp"
#include "scene/text/numbers.hpp"

namespace droves::scene {
namespace {

using Fields = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view padding = " \t\"";
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

Fields split_at(std::string_view text, char separator) {
  Fields fields;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    fields.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return fields;
}

/// Spreadsheets end a row with empty fields as far as the widest row goes.
Fields fields_of(std::string_view line, char separator) {
  Fields fields = separator == ' ' ? split_at_spaces(line) : split_at(line, separator);
  std::transform(fields.begin(), fields.end(), fields.begin(), trimmed);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

/// Where a semicolon separates the fields, a comma can only be a decimal mark.
char separator_of(const Fields& lines) {
  for (const char separator : {';', ','}) {
    const auto has_it = [&](std::string_view line) { return line.find(separator) != std::string_view::npos; };
    if (std::any_of(lines.begin(), lines.end(), has_it)) return separator;
  }
  return ' ';
}

double height_in(std::string_view field, const std::string& subject) {
  std::string text(field);
  std::replace(text.begin(), text.end(), ',', '.');
  const std::optional<double> number = parse_number(text);
  if (!number)
    refuse(subject, quote(field) + " is not a number; the file holds only heights, without a header or gaps");
  return *number;
}

}  // namespace

Heights read_csv(const std::string& bytes, const std::string& subject) {
  const std::string text = decode_text(bytes);
  Fields lines = split_at(text, '\n');
  // Without the blank it is no comment, but a spreadsheet's error, like #DIV/0!.
  std::replace_if(
      lines.begin(), lines.end(), [](std::string_view line) { return line.starts_with("# "); }, std::string_view());
  const char separator = separator_of(lines);
  Heights heights;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string line_subject = subject + ": line " + std::to_string(i + 1);
    std::vector<double> row;
    for (const std::string_view field : fields_of(lines[i], separator)) row.push_back(height_in(field, line_subject));
    if (!row.empty()) heights.append_row(row, line_subject);
  }
  return heights;
}

}  // namespace droves::scene
