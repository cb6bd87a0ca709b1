#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Tables of numbers, as spreadsheets and scripts save them.
namespace droves {

/// Of decoded text. A comment becomes an empty line, and so do the further lines of a field in quotes.
std::vector<std::string_view> csv_lines(std::string_view text);
/// A line from its first letter that is no blank, separator or quote. Empty for an empty row.
std::string_view csv_content(std::string_view line);
/// Without their quotes and padding, and without the empty ones with which spreadsheets fill a row. A separator of ' '
/// stands for any run of blanks.
std::vector<std::string> csv_fields(std::string_view line, char separator);
/// Takes a decimal comma too.
std::optional<double> csv_number(std::string field);

struct CsvColumn {
  std::string name;
  std::shared_ptr<const std::vector<double>> numbers;
};

/// Has at least one row and one column.
struct CsvTable {
  std::string file;
  std::string header;  ///< its place, for messages
  std::vector<CsvColumn> columns;
  std::vector<int> lines;  ///< (rows)

  [[nodiscard]] std::string place_of(std::size_t row) const;
};

/// Finite numbers under a header, with perhaps a title above. Columns that match a pattern of `ignored` are left out,
/// and may hold anything. `with_gaps`, a field may also be empty or NaN, and is then NaN.
CsvTable read_csv_table(std::string_view text, const std::string& file, const std::vector<std::string>& ignored,
                        bool with_gaps = false);
/// The same for a file that need not have a header. Its columns then have empty names.
CsvTable read_csv_rows(std::string_view text, const std::string& file);

}  // namespace droves
