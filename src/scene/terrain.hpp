#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

namespace droves::scene {

/// Ground that all worlds share: a grid of square cells, with level ground at z = 0 around it. Each cell has corner
/// heights of its own, so where neighbours differ there is a vertical face between them. A cell that is not flat is
/// two triangles, split from its first corner to its last.
struct Terrain {
  /// At (x0, y0), (x1, y0), (x0, y1) and (x1, y1) [m].
  using Corners = std::array<float, 4>;

  int columns = 0;                                   ///< along x
  int rows = 0;                                      ///< along y
  double cell = 0.1;                                 ///< [m]
  Eigen::Vector2d origin = Eigen::Vector2d::Zero();  ///< the grid's corner of least x and y [m]
  std::vector<Corners> cells;                        ///< (rows, columns)
  /// A world starts at one of these (kernels/episode/tile.hpp): that is added to the x and y of every tree. If there
  /// are none, trees start where the config says. Either way a tree's z counts from the highest ground beneath it.
  std::vector<Eigen::Vector2d> starts;
  int levels = 1;  ///< tiles in a row
};

}  // namespace droves::scene
