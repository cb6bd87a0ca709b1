#pragma once

#include <vector>

#include "kernels/core/terrain.hpp"

namespace droves::scene {
struct Terrain;
}

namespace droves::model {

template <class Real>
struct FlatTerrain {
  kernels::Terrain<Real> grid;  ///< without its tables
  std::vector<int> cell_pieces;
  std::vector<kernels::TerrainPiece<Real>> pieces;
  std::vector<Real> peaks;
  std::vector<kernels::Vec3<Real>> starts;

  template <class Place>
  [[nodiscard]] kernels::Terrain<Real> view(Place place) const {
    kernels::Terrain<Real> terrain = grid;
    terrain.cell_pieces = place(cell_pieces);
    terrain.pieces = place(pieces);
    terrain.peaks = place(peaks);
    terrain.starts = place(starts);
    return terrain;
  }
};

template <class Real>
FlatTerrain<Real> flatten(const scene::Terrain& terrain);

}  // namespace droves::model
