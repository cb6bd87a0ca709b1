#include "formats/mesh/indexed.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <bit>

#include "base/hash.hpp"

namespace droves::scene {

IndexedMesh IndexedMesh::welded(const Points& corners) {
  std::vector<std::pair<std::array<double, 3>, int>> sorted(corners.size());
  for (int i = 0; i < std::ssize(corners); ++i) sorted[i] = {{corners[i].x(), corners[i].y(), corners[i].z()}, i};
  std::ranges::sort(sorted);
  IndexedMesh mesh{{}, std::vector<Face>(corners.size() / 3)};
  for (const auto& [point, corner] : sorted) {
    if (mesh.vertices.empty() || mesh.vertices.back() != corners[corner]) mesh.vertices.push_back(corners[corner]);
    mesh.faces[corner / 3][corner % 3] = static_cast<int>(mesh.vertices.size()) - 1;
  }
  return mesh;
}

Eigen::Vector3d IndexedMesh::area_of(const Face& face) const {
  return (vertices[face[1]] - vertices[face[0]]).cross(vertices[face[2]] - vertices[face[0]]);
}

double IndexedMesh::height_of(const Face& face) const {
  double longest = 1e-300;
  for (int i = 0; i < 3; ++i)
    longest = std::max(longest, (vertices[face[i]] - vertices[face[(i + 1) % 3]]).squaredNorm());
  return std::sqrt(area_of(face).squaredNorm() / longest);
}

// A surface is closed once each of its edges has been passed in both directions. A sum of hashes, in which an edge
// cancels its reverse, shows that without a table of the edges.
std::vector<std::span<const Eigen::Vector3d>> closed_runs(const Points& corners) {
  const auto hash_of = [](const Eigen::Vector3d& point) {
    const std::array numbers{point.x() + 0.0, point.y() + 0.0, point.z() + 0.0};  // without a sign on 0
    return Hash().add({reinterpret_cast<const char*>(numbers.data()), sizeof(numbers)}).value();
  };
  std::vector<std::span<const Eigen::Vector3d>> runs;
  std::uint64_t open = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < corners.size(); at += 3) {
    const std::array hashes{hash_of(corners[at]), hash_of(corners[at + 1]), hash_of(corners[at + 2])};
    for (std::size_t i = 0; i < 3; ++i) {
      const std::uint64_t from = hashes.at(i);
      const std::uint64_t to = hashes.at((i + 1) % 3);
      open += from * std::rotl(to, 32) - to * std::rotl(from, 32);
    }
    if (open != 0) continue;
    constexpr std::size_t tetrahedron = 12;
    if (at + 3 - first >= tetrahedron) runs.push_back(std::span(corners).subspan(first, at + 3 - first));
    first = at + 3;
  }
  if (open != 0) runs.clear();
  return runs;
}

double volume_within(std::span<const Eigen::Vector3d> corners) {
  double volume = 0;
  for (std::size_t i = 0; i < corners.size(); i += 3)
    volume += (corners[i] - corners[0]).dot((corners[i + 1] - corners[0]).cross(corners[i + 2] - corners[0])) / 6;
  return volume;
}

}  // namespace droves::scene
