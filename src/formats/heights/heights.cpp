#include "formats/heights/heights.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"

namespace droves::scene {
namespace {

constexpr std::size_t most_height_mebibytes = 512;

[[noreturn]] void refuse_size(double columns, double rows, const std::string& noun, const std::string& subject) {
  const std::string most = std::to_string(most_cells_along_side);
  refuse(subject, "it has " + short_text(columns) + " x " + short_text(rows) + " " + noun +
                      ", but a terrain has at most " + most + " x " + most + " cells; use fewer and larger ones");
}

Heights upside_down(Heights heights) {
  const auto start = [&](int row) { return heights.values.begin() + row * heights.columns; };
  for (int row = 0; row < heights.rows / 2; ++row)
    std::swap_ranges(start(row), start(row + 1), start(heights.rows - 1 - row));
  return heights;
}

}  // namespace

void Heights::append_row(const std::vector<double>& row, const std::string& subject) {
  if (rows == 0) columns = static_cast<int>(row.size());
  if (static_cast<int>(row.size()) != columns) {
    refuse(subject,
           "this row has " + std::to_string(row.size()) + " heights, but the first has " + std::to_string(columns));
  }
  values.insert(values.end(), row.begin(), row.end());
  ++rows;
}

Heights sized_heights(double columns, double rows, const std::string& subject) {
  if (!(columns >= 1 && rows >= 1)) refuse(subject, "it has no heights");
  if (std::max(columns, rows) > most_cells_along_side + 1) refuse_size(columns, rows, "heights", subject);
  Heights heights{static_cast<int>(columns), static_cast<int>(rows)};
  heights.values.resize(heights.columns * heights.rows);
  return heights;
}

void check_cell_counts(double columns, double rows, const std::string& subject) {
  if (std::max(columns, rows) > most_cells_along_side) refuse_size(columns, rows, "cells", subject);
}

Heights read_heights(const std::filesystem::path& file, const std::string& subject, Warnings& warnings) {
  const std::string extension = lower_case(file.extension().string());
  if (!contains({".png", ".pgm", ".npy", ".csv"}, extension))
    refuse(subject, "only PNG, PGM, NPY and CSV files are read");
  const std::string bytes = read_file(file, subject, most_height_mebibytes);
  if (bytes.empty()) refuse(subject, "the file is empty");
  if (bytes.starts_with("version https://git-lfs")) refuse(subject, "it is a Git LFS pointer; run `git lfs pull`");
  if (extension == ".npy") return read_npy(bytes, subject);
  if (extension == ".csv") return read_csv(bytes, subject, warnings);
  return upside_down(extension == ".png" ? read_png(bytes, subject) : read_pgm(bytes, subject));
}

void fill_cells(const Heights& heights, double factor, bool steps, const std::string& subject, Terrain& terrain) {
  const int reach = steps ? 0 : 1;  // from a cell's first height to its last
  if (heights.values.empty()) refuse(subject, "it has no heights");
  terrain.columns = heights.columns - reach;
  terrain.rows = heights.rows - reach;
  if (terrain.columns < 1 || terrain.rows < 1) {
    refuse(subject, "heights are the corners of cells, so it takes at least 2 x 2; or set `steps: true`");
  }
  check_cell_counts(terrain.columns, terrain.rows, subject);
  const auto at = [&](int column, int row) {
    const double height = factor * heights.values[row * heights.columns + column];
    if (!range::finite.holds(height)) {
      refuse(subject, "the height in row " + std::to_string(row + 1) + ", column " + std::to_string(column + 1) +
                          " is " + short_text(height) + ", " + range::finite.expectation(height));
    }
    return static_cast<float>(height);
  };
  terrain.cells.reserve(terrain.columns * terrain.rows);
  for (int y = 0; y < terrain.rows; ++y) {
    for (int x = 0; x < terrain.columns; ++x) {
      terrain.cells.push_back({at(x, y), at(x + reach, y), at(x, y + reach), at(x + reach, y + reach)});
    }
  }
}

}  // namespace droves::scene
