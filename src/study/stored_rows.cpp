#include "study/stored_rows.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/in_order.hpp"
#include "base/messages.hpp"
#include "base/shell.hpp"
#include "study/result_folder.hpp"

namespace droves::study {
namespace {

namespace fs = std::filesystem;

constexpr const char* put_it_back = "; put back the file as droves wrote it, or run the study again";

template <class Number>
std::string_view bytes_of(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

/// An empty cell is NaN. Returns whether it is a number.
template <class Number>
bool parse_cell(std::string_view cell, double& value) {
  Number number = NAN;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  value = number;
  return cell.empty() || (error == std::errc() && end == cell.end());
}

/// Calls `take(cells)` for each line below the header. The first cell and those after the `values` are whole numbers.
template <class Take>
void read_table(const fs::path& file, const Manifest& manifest, std::size_t values, std::size_t fewest_cells,
                Take take) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) refuse(file.string(), std::string("cannot be read") + put_it_back);
  std::string line;
  int number = 1;
  // A name in quotes may have several lines.
  for (std::ptrdiff_t quotes = 0; std::getline(stream, line) && (quotes += std::ranges::count(line, '"')) % 2 == 1;)
    ++number;
  std::vector<double> cells;
  while (std::getline(stream, line)) {
    ++number;
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) continue;
    cells.clear();
    for (std::size_t start = 0; start <= line.size();) {
      const std::string_view cell = std::string_view(line).substr(start, line.find(',', start) - start);
      const bool is_float = manifest.precision == Precision::f32 && !cells.empty() && cells.size() <= values;
      if (!(is_float ? parse_cell<float> : parse_cell<double>)(cell, cells.emplace_back()))
        refuse(place_in(file.string(), number),
               "has " + quote(cell) + ", expected a number between commas" + put_it_back);
      start += cell.size() + 1;
    }
    if (cells.size() < fewest_cells || !take(cells))
      refuse(place_in(file.string(), number), std::string("is not the row that the study has there") + put_it_back);
  }
}

void read_worlds(const fs::path& file, const Manifest& manifest, Rows& rows) {
  const std::size_t columns = manifest.columns.size();
  rows.columns.resize(columns);
  for (std::vector<double>& column : rows.columns) column.reserve(rows.hashes.size());
  read_table(file, manifest, columns, columns + (manifest.counts_unsettled_steps() ? 3 : 2),
             [&](const std::vector<double>& cells) {
               const auto add_count = [](double cell, std::vector<std::uint32_t>& counts) {
                 const bool fits = cell >= 0 && cell <= UINT32_MAX;
                 counts.push_back(fits ? static_cast<std::uint32_t>(cell) : 0);
                 return fits;
               };
               for (std::size_t c = 0; c < columns; ++c) rows.columns[c].push_back(cells[1 + c]);
               return cells[0] == static_cast<double>(rows.worlds()) && add_count(cells[1 + columns], rows.status) &&
                      (!manifest.counts_unsettled_steps() || add_count(cells[2 + columns], rows.unsettled_steps));
             });
  if (rows.worlds() != manifest.worlds)
    refuse(file.string(), "has " + std::to_string(rows.worlds()) + " of the " + std::to_string(manifest.worlds) +
                              " worlds" + put_it_back);
}

void read_trajectories(const fs::path& file, const Manifest& manifest, Rows& rows) {
  const std::size_t width = manifest.trajectory_names.size();
  read_table(file, manifest, width, 1 + width, [&](const std::vector<double>& cells) {
    if (!(cells[0] >= 0 && cells[0] < static_cast<double>(manifest.worlds)) || cells.size() != 1 + width) return false;
    const auto world = static_cast<std::int64_t>(cells[0]);
    if (rows.trajectories.empty() || rows.trajectories.back().world != world) rows.trajectories.push_back({world, {}});
    rows.trajectories.back().values.insert(rows.trajectories.back().values.end(), cells.begin() + 1, cells.end());
    return true;
  });
}

}  // namespace

std::uint64_t hash_of(const Rows& rows, int threads) {
  const auto hash_column = [&](std::size_t c) {
    Hash hash;
    constexpr std::size_t piece = 4096;
    std::vector<double> values;
    for (std::span rest(rows.columns[c]); !rest.empty(); rest = rest.subspan(values.size())) {
      values.assign(rest.begin(), rest.first(std::min(piece, rest.size())).end());
      std::ranges::replace_if(
          values, [](double value) { return std::isnan(value); }, NAN);
      hash.add(bytes_of(values));
    }
    return hash.value();
  };
  std::vector<std::uint64_t> hashes;
  in_order(rows.columns.size(), threads, hash_column, [&](std::uint64_t hash) { hashes.push_back(hash); });
  return Hash().add(bytes_of(hashes)).add(bytes_of(rows.status)).add(bytes_of(rows.unsettled_steps)).value();
}

Gathered read_results(const fs::path& folder, const Manifest& manifest, bool with_trajectories, int threads) {
  constexpr std::size_t most_mebibytes = 1 << 16;
  Gathered gathered;
  Rows& rows = gathered.rows;
  const std::string hashes = read_file(folder / file_name::hashes, {}, most_mebibytes);
  if (hashes.size() != manifest.worlds * sizeof(std::uint64_t))
    refuse((folder / file_name::hashes).string(), std::string("is damaged") + put_it_back);
  rows.hashes.resize(manifest.worlds);
  std::memcpy(rows.hashes.data(), hashes.data(), hashes.size());
  read_worlds(folder / file_name::worlds, manifest, rows);
  if (with_trajectories && !manifest.trajectory_names.empty())
    read_trajectories(folder / file_name::trajectories, manifest, rows);

  std::string expected;
  try {
    const Json summary = Json::parse(read_text_file(folder / file_name::summary, {}, most_mebibytes));
    gathered.simulation_seconds = summary.at("timing").at("simulation_seconds");
    expected = summary.value("rows_hash", "");
  } catch (const Json::exception& error) {
    refuse((folder / file_name::summary).string(), std::string("is damaged: ") + error.what());
  }
  if (!expected.empty() && expected != hash_text(hash_of(rows, threads)))
    refuse((folder / file_name::worlds).string(),
           std::string("its numbers have been changed, perhaps rounded by a spreadsheet") + put_it_back);
  return gathered;
}

}  // namespace droves::study
