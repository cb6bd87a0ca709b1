#include "base/csv.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"

namespace droves {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view padding = " \t";
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// Within a field that is quoted as a whole, a quote is doubled.
std::string unquoted(std::string_view field) {
  field = trimmed(field);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return std::string(field);
  field = trimmed(field.substr(1, field.size() - 2));
  std::string text;
  for (std::size_t i = 0; i < field.size(); i += field.substr(i, 2) == "\"\"" ? 2 : 1) text += field[i];
  return text;
}

bool is_blank(std::string_view line) { return csv_content(line).empty(); }

/// From the last two rows, as a title or a note may hold anything. Beside a semicolon or a tab, a comma can only be a
/// decimal mark.
char separator_of(const std::vector<std::string_view>& lines) {
  const auto last = std::find_if_not(lines.rbegin(), lines.rend(), is_blank);
  if (last == lines.rend()) return ',';
  const auto before = std::find_if_not(last + 1, lines.rend(), is_blank);
  const auto parts_both = [&](char separator) {
    const auto parts = [&](std::string_view line) { return csv_fields(std::string(line) + "x", separator).size() > 1; };
    return parts(*last) && (before == lines.rend() || parts(*before));
  };
  if (parts_both(';')) return ';';
  const std::string_view row = trimmed(*last);
  const std::size_t tab = row.find('\t');
  return tab != std::string_view::npos && row[tab - 1] != ',' && parts_both('\t') ? '\t' : ',';
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether the mark in a number such as 1,200 could also set off thousands.
bool may_group(std::string_view field, char mark) {
  field.remove_prefix(std::min(field.find_first_not_of("+-"), field.size()));
  const std::size_t at = field.find(mark);
  return at >= 1 && at <= 3 && field.front() != '0' && field.size() == at + 4 &&
         std::ranges::count_if(field, is_digit) == std::ssize(field) - 1;
}

/// What the numbers of a file say of its decimal mark.
class DecimalMark {
 public:
  void see(const std::string& field, const std::string& name, std::size_t row) {
    for (const char mark : {',', '.'}) {
      if (field.find(mark) == std::string::npos) continue;
      Use& use = mark == ',' ? comma_ : point_;
      if (!may_group(field, mark)) {
        use.is_sure = true;
      } else if (use.doubt.empty()) {
        use = {use.is_sure, name + " is " + quote(field), row};
      }
    }
  }

  /// Refuses a number that may be a thousand times what it seems.
  void check(const CsvTable& table, char separator) const {
    const bool is_comma = comma_.is_sure || (separator == ';' && !point_.is_sure);
    const Use& other = is_comma ? point_ : comma_;
    if (other.doubt.empty() || other.is_sure) return;
    refuse(table.place_of(other.row),
           other.doubt + ", which may have a thousands separator; save the file without those");
  }

 private:
  struct Use {
    bool is_sure = false;
    std::string doubt;
    std::size_t row = 0;
  };
  Use comma_, point_;
};

/// Where the line from `start` ends, which a field in quotes puts off.
std::size_t end_of_line(std::string_view text, std::size_t start) {
  for (std::size_t at = start;; ++at) {
    at = text.find_first_of("\"\n", at);
    if (at == std::string_view::npos || text[at] == '\n') return at;
    const bool opens = at == start || std::string_view(",;\t").find(text[at - 1]) != std::string_view::npos;
    std::size_t close = opens ? text.find('"', at + 1) : std::string_view::npos;
    while (close != std::string_view::npos && text.substr(close, 2) == "\"\"") close = text.find('"', close + 2);
    if (close != std::string_view::npos) at = close;
  }
}

/// The last line before the first that has a number; a first line that has both words and numbers is a title.
std::size_t find_header(const std::vector<std::string_view>& lines, char separator, const std::string& file) {
  const auto last = std::find_if_not(lines.rbegin(), lines.rend(), is_blank);
  const std::size_t width = last == lines.rend() ? 0 : csv_fields(*last, separator).size();
  std::optional<std::size_t> header;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_blank(lines[i])) continue;
    const Names fields = csv_fields(lines[i], separator);
    const auto numbers = std::ranges::count_if(fields, [](const std::string& field) { return !!csv_number(field); });
    const auto begins_like_one = [](const std::string& field) { return !field.empty() && is_digit(field.front()); };
    // A date under a title begins like a number too, but is no whole row.
    const bool is_row = numbers > 0 || (fields.size() >= width && std::ranges::all_of(fields, begins_like_one));
    if (header && is_row) return *header;
    if (numbers == std::ssize(fields)) {
      refuse(place_in(file, static_cast<int>(i) + 1), "has numbers, expected a header that names the columns");
    }
    header = i;
  }
  refuse(file, header ? "has no row of numbers under its header" : "is empty, expected a header and rows of numbers");
}

bool is_unit(const std::string& field) {
  static const Names units{"",        "-",      "1",      "%",   "s",   "ms",      "m",       "cm",
                           "mm",      "kg",     "g",      "rad", "deg", "degrees", "radians", "sec",
                           "seconds", "\u00B0", "\uFFFD", "n",   "nm",  "m/s",     "rad/s"};
  const bool in_brackets =
      (field.starts_with('(') && field.ends_with(')')) || (field.starts_with('[') && field.ends_with(']'));
  return in_brackets || contains(units, lower_case(field));
}

/// Units stand under the names. To pass over them would read degrees as radians.
void refuse_units(const std::vector<std::string_view>& lines, std::size_t header, char separator,
                  const std::string& place) {
  if (header == 0) return;
  const Names fields = csv_fields(lines[header], separator);
  if (csv_fields(lines[header - 1], separator).size() < fields.size() || !std::ranges::all_of(fields, is_unit)) return;
  refuse(place, "looks like a row of units; remove it, and give all numbers in SI units and radians");
}

/// The places of the columns that count.
std::vector<std::size_t> choose_columns(const Names& names, const Names& ignored, const std::string& place) {
  std::vector<std::size_t> chosen;
  std::set<std::string_view> seen;
  for (std::size_t c = 0; c < names.size(); ++c) {
    const auto ignores = [&](const std::string& pattern) {
      return lower_case(pattern) == lower_case(names[c]) || matches_glob(pattern, names[c]) ||
             matches_glob(lower_case(pattern), lower_case(names[c]));
    };
    if (std::ranges::any_of(ignored, ignores) || (c == 0 && names[c].empty())) continue;  // the index of a data frame
    expect_decoded(names[c], place);
    if (names[c].empty()) refuse(place, "column " + std::to_string(c + 1) + " has no name");
    if (!seen.insert(names[c]).second) refuse(place, "two columns are called " + quote(names[c]));
    chosen.push_back(c);
  }
  if (chosen.empty()) refuse(place, "all columns are ignored");
  return chosen;
}

}  // namespace

std::vector<std::string_view> csv_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start <= text.size();) {
    // Without the blank it is no comment, but a spreadsheet's error, like #DIV/0!.
    const bool is_comment = text.substr(start).starts_with("# ");
    const std::size_t end = is_comment ? text.find('\n', start) : end_of_line(text, start);
    const std::string_view line = text.substr(start, end - start);
    lines.push_back(is_comment ? std::string_view() : line);
    lines.resize(lines.size() + std::ranges::count(line, '\n'));
    start += line.size() + 1;
  }
  return lines;
}

std::string_view csv_content(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t,;\""), line.size()));
}

std::vector<std::string> csv_fields(std::string_view line, char separator) {
  std::vector<std::string> fields;
  if (separator == ' ') {
    for (const std::string_view field : split_at_spaces(line)) fields.push_back(unquoted(field));
  }
  bool in_quotes = false;
  for (std::size_t start = 0, i = 0; separator != ' ' && i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') in_quotes = !in_quotes;
    if (i < line.size() && (in_quotes || line[i] != separator)) continue;
    fields.push_back(unquoted(line.substr(start, i - start)));
    start = i + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

std::optional<double> csv_number(std::string field) {
  std::ranges::replace(field, ',', '.');
  return parse_number(field);
}

std::string CsvTable::place_of(std::size_t row) const { return place_in(file, lines.at(row)); }

namespace {

/// Reads the chosen columns from the line `first` on. `names` are for messages, and `advice` ends one about a field.
void read_rows(std::span<const std::string_view> lines, std::size_t first, char separator, const Names& names,
               const std::vector<std::size_t>& chosen, const std::string& advice, bool with_gaps, CsvTable& table) {
  std::vector<std::vector<double>> columns(chosen.size());
  DecimalMark mark;
  for (std::size_t i = first; i < lines.size(); ++i) {
    if (is_blank(lines[i])) continue;
    table.lines.push_back(static_cast<int>(i) + 1);
    const auto fail = [&](const std::string& cause) { refuse(table.place_of(table.lines.size() - 1), cause); };
    // A single column has no separator to show that its commas are decimal marks.
    Names fields = csv_fields(
        lines[i], names.size() == 1 && separator == ',' && csv_number(std::string(lines[i])) ? ';' : separator);
    if (fields.size() > names.size()) {
      fail("has " + std::to_string(fields.size()) + " fields, and the " + (advice.empty() ? "first row " : "header ") +
           std::to_string(names.size()) +
           (separator == ',' ? "; with decimal commas, separate the fields by semicolons" : ""));
    }
    fields.resize(names.size());
    for (std::size_t c = 0; c < chosen.size(); ++c) {
      const std::string& field = fields[chosen[c]];
      columns[c].push_back(csv_number(field).value_or(NAN));
      mark.see(field, names[chosen[c]], table.lines.size() - 1);
      const bool is_gap = field.empty() || std::isnan(csv_number(field).value_or(0));
      if (range::finite.holds(columns[c].back()) || (with_gaps && is_gap)) continue;
      fail(names[chosen[c]] + " is " + (field.empty() ? "empty" : quote(field)) + ", expected a finite number" +
           advice);
    }
  }
  mark.check(table, separator);
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    table.columns.push_back({names[chosen[c]], std::make_shared<const std::vector<double>>(std::move(columns[c]))});
  }
}

/// Whether they are the numbers from 0, with which a data frame heads columns that have no names.
bool are_labels(const Names& fields) {
  const std::size_t start = !fields.empty() && fields.front().empty() ? 1 : 0;
  for (std::size_t i = start; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(i - start)) return false;
  }
  return fields.size() > 2;
}

}  // namespace

CsvTable read_csv_table(std::string_view text, const std::string& file, const std::vector<std::string>& ignored,
                        bool with_gaps) {
  const std::vector<std::string_view> lines = csv_lines(text);
  const char separator = separator_of(lines);
  const std::size_t header = find_header(lines, separator, file);
  CsvTable table{file, place_in(file, static_cast<int>(header) + 1), {}, {}};
  refuse_units(lines, header, separator, table.header);
  const Names names = csv_fields(lines[header], separator);
  read_rows(lines, header + 1, separator, names, choose_columns(names, ignored, table.header),
            "; `ignore` leaves a column out", with_gaps, table);
  return table;
}

CsvTable read_csv_rows(std::string_view text, const std::string& file) {
  const std::vector<std::string_view> lines = csv_lines(text);
  const auto last = std::find_if_not(lines.rbegin(), lines.rend(), is_blank);
  if (last == lines.rend()) refuse(file, "is empty, expected rows of numbers");
  const char separator = last->find_first_of(",;\t") == std::string_view::npos ? ' ' : separator_of(lines);
  const auto is_row = [&](std::string_view line) {
    const Names fields = csv_fields(line, separator);
    const auto numbers = std::ranges::count_if(fields, [](const std::string& field) { return !!csv_number(field); });
    return 2 * numbers > std::ssize(fields) && !are_labels(fields);
  };
  const auto first = std::ranges::find_if(lines, is_row);
  if (first == lines.end()) refuse(file, "has no row of numbers");
  const auto above = std::find_if_not(std::make_reverse_iterator(first), lines.rend(), is_blank);
  const std::size_t width = csv_fields(*first, separator).size();
  const Names header = above == lines.rend() ? Names{} : csv_fields(*above, separator);
  const bool has_header = header.size() == width && width > 1;
  const bool has_names = has_header && !are_labels(header);

  CsvTable table{file, file, {}, {}};
  Names names = header;
  names.resize(width);
  for (std::size_t c = 0; c < width && !has_names; ++c) names[c] = "column " + std::to_string(c + 1);
  if (has_header && header.front().empty()) names.front().clear();
  if (has_names) refuse_units(lines, lines.rend() - above - 1, separator, file);
  read_rows(lines, first - lines.begin(), separator, names, choose_columns(names, {}, file), "", /*with_gaps=*/false,
            table);
  for (CsvColumn& column : table.columns) column.name.resize(has_names ? column.name.size() : 0);
  return table;
}

}  // namespace droves
