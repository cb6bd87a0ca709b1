#include "appearance/seen_meshes.hpp"

#include <Eigen/Geometry>
#include <thread>

#include "base/hash.hpp"
#include "base/in_order.hpp"
#include "formats/mesh/hierarchy.hpp"

namespace droves::appearance {
namespace {

constexpr float least_opacity = 0.05F;

template <class T>
std::string_view bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

kernels::Vec3<float> narrowed(const Eigen::Vector3d& p) {
  return kernels::Vec3<float>::load(p.cast<float>().eval().data());
}

SeenMeshes::Seen seen_mesh(const Mesh& mesh) {
  std::vector<kernels::MeshTriangle<float>> triangles;
  std::vector<std::array<std::uint32_t, 3>> corners;
  std::vector<Eigen::Vector3d> normals(mesh.faceted ? 0 : mesh.vertices.size(), Eigen::Vector3d::Zero());
  const auto at = [&](std::uint32_t vertex) -> Eigen::Vector3d {
    return Eigen::Vector3f::Map(mesh.vertices[vertex].data()).cast<double>();
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    const Eigen::Vector3d area = (at(b) - at(a)).cross(at(c) - at(a));
    // A sliver's edges are too near to parallel to bound it.
    if (!(area.norm() > 1e-5 * ((at(b) - at(a)).squaredNorm() + (at(c) - at(a)).squaredNorm()))) continue;
    triangles.push_back({{narrowed(at(a)), narrowed(at(b)), narrowed(at(c))}, narrowed(area.normalized()), 0});
    if (mesh.faceted) continue;
    for (const std::uint32_t vertex : corners.emplace_back(std::array{a, b, c})) normals[vertex] += area;
  }
  if (triangles.empty()) return nullptr;

  scene::Hierarchy hierarchy = hierarchy_of(triangles, scene::Split::by_area);
  scene::SeenMesh seen{std::move(hierarchy.nodes), {}, {}};
  seen.triangles.reserve(triangles.size());
  for (const int triangle : hierarchy.order) {
    seen.triangles.push_back(triangles[triangle]);
    for (int i = 0; i < 3 && !mesh.faceted; ++i)
      seen.normals.push_back(narrowed(normals[corners[triangle].at(i)].normalized()));
  }
  return std::make_shared<const scene::SeenMesh>(std::move(seen));
}

}  // namespace

std::vector<SeenMeshes::Seen> SeenMeshes::of(const std::vector<Mesh>& meshes) {
  std::vector<const Seen*> places;
  std::vector<std::pair<const Mesh*, Seen*>> missing;
  for (const Mesh& mesh : meshes) {
    const std::uint64_t hash =
        Hash().add(bytes_of(mesh.vertices)).add(bytes_of(mesh.triangles)).add(mesh.faceted ? "faceted" : "").value();
    const auto [entry, is_new] = by_hash_.try_emplace(hash);
    if (is_new) missing.emplace_back(&mesh, &entry->second);
    places.push_back(mesh.colour[3] < least_opacity ? nullptr : &entry->second);
  }
  auto next = missing.begin();
  in_order(
      missing.size(), static_cast<int>(std::thread::hardware_concurrency()),
      [&](std::size_t i) { return seen_mesh(*missing[i].first); },
      [&](Seen made) { *next++->second = std::move(made); });
  std::vector<Seen> seen(places.size());
  std::ranges::transform(places, seen.begin(), [](const Seen* place) { return place == nullptr ? nullptr : *place; });
  return seen;
}

}  // namespace droves::appearance
