#include "formats/mesh/triangles.hpp"

#include <algorithm>

#include "formats/mesh/flat_faces.hpp"
#include "formats/mesh/hierarchy.hpp"

namespace droves::scene {
namespace {

using Point = kernels::Vec3<float>;
using Triangle = kernels::MeshTriangle<float>;

Point to_point(const Eigen::Vector3d& p) {
  return {static_cast<float>(p.x()), static_cast<float>(p.y()), static_cast<float>(p.z())};
}

/// Clears the bits of the edges at which two faces meet in one plane.
void clear_flat_edges(const IndexedMesh& mesh, std::vector<Triangle>& triangles) {
  constexpr double flat = 4e-4;                            // [rad]
  std::vector<std::pair<std::pair<int, int>, int>> edges;  // its vertices, and 3 * face + its first corner
  edges.reserve(3 * mesh.faces.size());
  for (int i = 0; i < 3 * std::ssize(mesh.faces); ++i)
    edges.emplace_back(std::minmax(mesh.faces[i / 3][i % 3], mesh.faces[i / 3][(i + 1) % 3]), i);
  std::ranges::sort(edges);
  const auto inwards = [&](int i) -> Eigen::Vector3d {
    const IndexedMesh::Face& face = mesh.faces[i / 3];
    return mesh.area_of(face).cross(mesh.vertices[face[(i + 1) % 3]] - mesh.vertices[face[i % 3]]).normalized();
  };
  for (auto first = edges.begin(), end = first; first != edges.end(); first = end) {
    end = std::find_if(first, edges.end(), [&](const auto& edge) { return edge.first != first->first; });
    if (end - first != 2 || (inwards(first[0].second) + inwards(first[1].second)).norm() > flat) continue;
    for (const int i : {first[0].second, first[1].second}) triangles[i / 3].folds &= ~(1 << i % 3);
  }
}

/// Whether some point between two others is within the clearance of a triangle's plane, and of the inside of its edges.
bool comes_near(const Triangle& triangle, Point from, Point to) {
  float first = 0;
  float last = 1;
  const auto keep_behind = [&](Point outwards, Point on_plane) {
    const float start = dot(from - on_plane, outwards) - Triangle::clearance;
    const float end = dot(to - on_plane, outwards) - Triangle::clearance;
    if (start > 0) first = std::max(first, end > 0 ? 2 : start / (start - end));
    if (start <= 0 && end > 0) last = std::min(last, start / (start - end));
  };
  for (const Point outwards : {triangle.normal, -triangle.normal}) keep_behind(outwards, triangle.corner[0]);
  for (int i = 0; i < 3; ++i)
    keep_behind(cross(triangle.edge(i), triangle.normal) * (1 / norm(triangle.edge(i))), triangle.corner[i]);
  return first <= last;
}

/// As in Triangle::beside.
int triangle_beside(const Triangles& mesh, int own, int edge) {
  constexpr int most_looks = 16;
  const Triangle& triangle = mesh.triangles[own];
  const Point half = triangle.edge(edge) * (0.5F - Triangle::edge_end);
  const Point middle = triangle.corner[edge] + triangle.edge(edge) * 0.5F;
  const Point reach =
      Point{std::abs(half.x), std::abs(half.y), std::abs(half.z)} + Point{1, 1, 1} * Triangle::clearance;
  const kernels::MeshInfo<float> info{0, 1};
  const kernels::Meshes<float> tables{{&info, 1}, {mesh.nodes.data(), static_cast<int>(mesh.nodes.size())}, {}, {}, {}};
  kernels::MeshWalk<float> walk(tables, 0);
  int found = kernels::none;
  for (int look = 0; look < most_looks; ++look) {
    const int other = walk.next_within(middle, reach);
    if (other == kernels::none) return found;
    if (other == own || !comes_near(mesh.triangles[other], middle - half, middle + half)) continue;
    if (found != kernels::none) break;
    found = other;
  }
  return kernels::anything;
}

/// It spares the step a search for each contact with a fold. In a mesh that is larger it would slow the loading.
void find_triangles_beside(Triangles& mesh) {
  constexpr int most_triangles = 120'000;
  if (mesh.triangles.size() > most_triangles) return;
  for (int i = 0; i < 3 * std::ssize(mesh.triangles); ++i)
    mesh.triangles[i / 3].beside[i % 3] = triangle_beside(mesh, i / 3, i % 3);
}

}  // namespace

Triangles triangles_of(const Points& corners) {
  IndexedMesh mesh = IndexedMesh::welded(corners);
  Triangles result;
  for (const Eigen::Vector3d& vertex : mesh.vertices) result.bounds.extend(vertex);
  // Mesh files have single precision, or six decimals.
  const double farthest = result.bounds.min().cwiseAbs().cwiseMax(result.bounds.max().cwiseAbs()).maxCoeff();
  const double rounding = 2e-7 * farthest + std::min(1e-6, 1e-5 * farthest);
  std::erase_if(mesh.faces, [&](const IndexedMesh::Face& face) { return mesh.height_of(face) <= 2 * rounding; });
  merge_flat_faces(mesh, rounding);
  if (mesh.faces.empty()) return result;

  std::vector<Triangle> unsorted;
  for (const IndexedMesh::Face& face : mesh.faces) {
    Triangle& triangle = unsorted.emplace_back(Triangle{{}, to_point(mesh.area_of(face).normalized()), 7});
    for (int i = 0; i < 3; ++i) triangle.corner[i] = to_point(mesh.vertices[face[i]] - result.bounds.center());
  }
  clear_flat_edges(mesh, unsorted);
  Hierarchy hierarchy = hierarchy_of(unsorted, Split::by_count);
  result.nodes = std::move(hierarchy.nodes);
  result.triangles.reserve(unsorted.size());
  for (const int triangle : hierarchy.order) result.triangles.push_back(unsorted[triangle]);
  find_triangles_beside(result);
  return result;
}

}  // namespace droves::scene
