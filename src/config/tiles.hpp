#pragma once

#include "config/value.hpp"
#include "scene/terrain.hpp"

namespace droves::scene {

/// Generates the cells of a `terrain` that has `tiles`, at the cell size in `result`. Returns a tile's side in cells.
int read_tiles(const Value& terrain, Terrain& result);

}  // namespace droves::scene
