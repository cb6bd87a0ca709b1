#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/messages.hpp"
#include "scene/terrain.hpp"

// Grids of heights, from files and into cells. Messages start with `subject`.
namespace droves::scene {

inline constexpr int most_cells_along_side = 4096;

struct Heights {
  int columns = 0;
  int rows = 0;
  std::vector<double> values{};  ///< (rows, columns)

  /// Refuses a row whose length is not that of the others.
  void append_row(const std::vector<double>& row, const std::string& subject);
};

/// Refuses a grid that is empty, or whose heights could not all be corners of cells. Call it before allocating one.
Heights sized_heights(double columns, double rows, const std::string& subject);
/// Refuses more cells than a terrain can have.
void check_cell_counts(double columns, double rows, const std::string& subject);

/// With the first row at the least y. An image's values run from 0 for black to 1 for white.
Heights read_heights(const std::filesystem::path& file, const std::string& subject, Warnings& warnings);
// Each takes a file's bytes, and keeps its order of rows.
Heights read_png(const std::string& bytes, const std::string& subject);
Heights read_pgm(const std::string& bytes, const std::string& subject);
Heights read_npy(const std::string& bytes, const std::string& subject);
Heights read_csv(const std::string& bytes, const std::string& subject, Warnings& warnings);

/// Sets a terrain's cells: one level cell for each height if `steps`, else one between each four. Heights are
/// multiplied by `factor`.
void fill_cells(const Heights& heights, double factor, bool steps, const std::string& subject, Terrain& terrain);

}  // namespace droves::scene
