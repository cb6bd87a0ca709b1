#include "config/generate_terrain.hpp"

#include <algorithm>

namespace droves::scene {
namespace {

/// From a tile's edge to its platform [cells].
int margin(const Tile& tile) { return (tile.size - tile.platform) / 2; }

/// From the corner (x, y) to the nearest edge of the tile [cells].
int corner_depth(const Tile& tile, int x, int y) { return std::min({x, y, tile.size - x, tile.size - y}); }

/// The number of cells between the cell (x, y) and the nearest edge of the tile.
int cell_depth(const Tile& tile, int x, int y) { return std::min({x, y, tile.size - 1 - x, tile.size - 1 - y}); }

/// Uniform within the tile's rise on either side of 0. Integers alone choose it, so it is the same on every machine.
double random_height(const Tile& tile, int i, int j) {
  const std::uint64_t bits = mixed(mixed(tile.seed, i), j);
  return tile.rise * (static_cast<double>(bits >> 11U) * 0x1p-52 - 1);
}

double slope_corner(const Tile& tile, int x, int y) {
  return tile.rise * std::min(corner_depth(tile, x, y), margin(tile));
}

double rough_corner(const Tile& tile, int x, int y) {
  const int depth = corner_depth(tile, x, y);
  if (tile.platform > 0 && depth >= margin(tile)) return 0;
  const int i = x / tile.width;
  const int j = y / tile.width;
  const auto between = [&](double first, double second, int cells) {
    return first + (second - first) * cells / tile.width;
  };
  const auto along_x = [&](int row) {
    return between(random_height(tile, i, row), random_height(tile, i + 1, row), x % tile.width);
  };
  // The heights fade towards the edge and the platform, so that the ground is no steeper there than elsewhere.
  const int clearance = tile.platform > 0 ? std::min(depth, margin(tile) - depth) : depth;
  return between(0, between(along_x(j), along_x(j + 1), y % tile.width), std::min(clearance, tile.width));
}

double stairs_cell(const Tile& tile, int x, int y) {
  const int step = std::min(cell_depth(tile, x, y), margin(tile)) / tile.width;
  return tile.rise * step;
}

double steps_cell(const Tile& tile, int x, int y) {
  const int depth = cell_depth(tile, x, y);
  if (depth < tile.width || (tile.platform > 0 && depth >= margin(tile))) return 0;
  return random_height(tile, x / tile.width, y / tile.width);
}

Terrain::Corners level_cell(double height) {
  const auto z = static_cast<float>(height);
  return {z, z, z, z};
}

template <class Corner>
Terrain::Corners joined_cell(Corner corner, const Tile& tile, int x, int y) {
  const auto at = [&](int dx, int dy) { return static_cast<float>(corner(tile, x + dx, y + dy)); };
  return {at(0, 0), at(1, 0), at(0, 1), at(1, 1)};
}

}  // namespace

// The output function of SplitMix64.
std::uint64_t mixed(std::uint64_t seed, std::uint64_t number) {
  std::uint64_t bits = seed + (number + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

Terrain::Corners tile_cell(const Tile& tile, int x, int y) {
  switch (tile.kind) {
    case TileKind::slope:
      return joined_cell(slope_corner, tile, x, y);
    case TileKind::rough:
      return joined_cell(rough_corner, tile, x, y);
    case TileKind::stairs:
      return level_cell(stairs_cell(tile, x, y));
    case TileKind::steps:
      return level_cell(steps_cell(tile, x, y));
    default:
      return level_cell(0);
  }
}

}  // namespace droves::scene
