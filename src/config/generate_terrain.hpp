#pragma once

#include <cstdint>

#include "scene/terrain.hpp"

namespace droves::scene {

enum class TileKind { flat, slope, stairs, steps, rough };

/// One square of generated ground. Its edges are at z = 0.
struct Tile {
  TileKind kind = TileKind::flat;
  int size = 1;            ///< of a side [cells]
  int platform = 0;        ///< the least side of the level square in its middle [cells]
  int width = 1;           ///< of a step, or between two random heights [cells]
  double rise = 0;         ///< over `width`, negative for a pit; or the most that a random height is from 0 [m]
  std::uint64_t seed = 0;  ///< of its random heights
};

/// Another seed, which depends on both numbers. Terrains depend on it, so it must never change.
std::uint64_t mixed(std::uint64_t seed, std::uint64_t number);

/// The cell in column `x` and row `y` of a tile.
Terrain::Corners tile_cell(const Tile& tile, int x, int y);

}  // namespace droves::scene
