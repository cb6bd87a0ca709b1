#pragma once

#include <array>
#include <span>

#include "formats/mesh/polytope.hpp"

namespace droves::scene {

/// Triangles that share their vertices.
struct IndexedMesh {
  using Face = std::array<int, 3>;

  Points vertices;
  std::vector<Face> faces;

  /// From corners, three by three. Equal ones become one vertex.
  static IndexedMesh welded(const Points& corners);

  /// A face's normal times twice its area.
  [[nodiscard]] Eigen::Vector3d area_of(const Face& face) const;
  /// Over its longest edge.
  [[nodiscard]] double height_of(const Face& face) const;
};

/// The runs of consecutive triangles that are each a closed surface, wound in one way. Empty unless all belong to one.
std::vector<std::span<const Eigen::Vector3d>> closed_runs(const Points& corners);
/// Of a closed surface; negative if it is inside out.
double volume_within(std::span<const Eigen::Vector3d> corners);

}  // namespace droves::scene
