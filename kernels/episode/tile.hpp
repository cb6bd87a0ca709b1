#pragma once

#include "kernels/core/model.hpp"
#include "kernels/core/world_data.hpp"

namespace droves::kernels {

/// Of the tile on which a world starts; the terrain must have tiles. A study draws the tile. Otherwise world k has
/// number k mod their count, or under a curriculum keeps to one row of tiles and has a level of its own.
template <class Real>
DROVES_INLINE Vec3<Real> tile_centre(const Model<Real>& model, const WorldData<Real>& world, const Real* samples) {
  const Terrain<Real>& terrain = model.terrain;
  const auto tiles = static_cast<std::uint32_t>(terrain.starts.size);
  std::uint32_t tile =
      terrain.tile_draw == none ? world.number() : static_cast<std::uint32_t>(samples[terrain.tile_draw]);
  if (world.batch().terrain_levels != nullptr) {
    const auto levels = static_cast<std::uint32_t>(terrain.levels);
    tile = tile % (tiles / levels) * levels + smaller(world.batch().terrain_levels[world.index()], levels - 1);
  }
  return terrain.starts[static_cast<int>(tile % tiles)];
}

}  // namespace droves::kernels
