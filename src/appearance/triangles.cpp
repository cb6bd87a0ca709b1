#include "appearance/triangles.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "formats/mesh/polytope.hpp"
#include "robot/triangles.hpp"

namespace droves::appearance {
namespace {

constexpr std::uint32_t sides = 32;  ///< of a circle

std::uint32_t add_vertex(const Eigen::Vector3d& point, Mesh& mesh) {
  const Eigen::Vector3f rounded = point.cast<float>();
  mesh.vertices.push_back({rounded.x(), rounded.y(), rounded.z()});
  return static_cast<std::uint32_t>(mesh.vertices.size() - 1);
}

void add_polygon(const scene::Points& corners, Mesh& mesh) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Eigen::Vector3d& corner : corners) add_vertex(corner, mesh);
  for (std::uint32_t i = 2; i < corners.size(); ++i) mesh.triangles.push_back({first, first + i - 1, first + i});
}

struct Ring {
  double radius, z;
};

/// Turns a profile about z. It runs upwards, and a radius of 0 is a single vertex.
void add_revolved(const std::vector<Ring>& profile, Mesh& mesh) {
  std::array<std::uint32_t, sides> below{};
  std::array<std::uint32_t, sides> above{};
  for (std::size_t i = 0; i < profile.size(); ++i) {
    const auto [radius, z] = profile[i];
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = 2 * std::numbers::pi * side / sides;
      const Eigen::Vector3d point{radius * std::cos(angle), radius * std::sin(angle), z};
      above[side] = side > 0 && radius == 0 ? above[0] : add_vertex(point, mesh);
    }
    for (std::uint32_t side = 0; i > 0 && side < sides; ++side) {
      const std::uint32_t next = (side + 1) % sides;
      if (below[side] != below[next]) mesh.triangles.push_back({below[side], below[next], above[next]});
      if (above[side] != above[next]) mesh.triangles.push_back({below[side], above[next], above[side]});
    }
    below = above;
  }
}

/// A sphere has length 0.
void add_capsule(double radius, double length, Mesh& mesh) {
  constexpr int rings = sides / 4;  // from a pole to the equator
  std::vector<Ring> profile;
  for (int i = 0; i <= rings; ++i) {
    const double angle = std::numbers::pi / 2 * i / rings;
    profile.push_back({radius * std::sin(angle), -radius * std::cos(angle) - length / 2});
  }
  for (int i = length > 0 ? rings : rings - 1; i >= 0; --i) profile.push_back({profile[i].radius, -profile[i].z});
  add_revolved(profile, mesh);
}

void add_cylinder(double radius, double length, Mesh& mesh) {
  const double top = length / 2;
  add_revolved({{0, -top}, {radius, -top}}, mesh);
  add_revolved({{radius, -top}, {radius, top}}, mesh);
  add_revolved({{radius, top}, {0, top}}, mesh);
}

void add_box(const Eigen::Vector3d& size, Mesh& mesh) {
  const Eigen::Matrix3d half = (size / 2).asDiagonal();
  for (int axis = 0; axis < 3; ++axis) {
    for (const double sign : {-1.0, 1.0}) {
      const Eigen::Vector3d centre = sign * half.col(axis);
      const Eigen::Vector3d u = sign * half.col((axis + 1) % 3);
      const Eigen::Vector3d v = half.col((axis + 2) % 3);
      add_polygon({centre - u - v, centre + u - v, centre + u + v, centre - u + v}, mesh);
    }
  }
}

void add_hull(const scene::Hull& hull, Mesh& mesh) {
  for (const std::vector<int>& face : hull.faces) {
    scene::Points corners(face.size());
    std::ranges::transform(face, corners.begin(), [&](int corner) { return hull.vertices[corner]; });
    add_polygon(corners, mesh);
  }
}

void add_ellipsoid(const Eigen::Vector3d& size, Mesh& mesh) {
  add_capsule(0.5, 0, mesh);
  for (auto& vertex : mesh.vertices) Eigen::Array3f::Map(vertex.data()) *= size.cast<float>().array();
}

Mesh surface_of(const scene::Triangles& given) {
  scene::Points corners;
  for (const auto& triangle : given.triangles) {
    for (const auto& [x, y, z] : triangle.corner)
      corners.emplace_back(given.bounds.center() + Eigen::Vector3d(x, y, z));
  }
  return appearance::surface_of(corners);
}

}  // namespace

Mesh surface_of(const scene::Shape& shape) {
  if (shape.triangles) return surface_of(*shape.triangles);
  Mesh mesh;
  // clang-format off
  switch (shape.kind) {
    case scene::ShapeKind::sphere:   add_capsule(shape.size.x(), 0, mesh); break;
    case scene::ShapeKind::capsule:  add_capsule(shape.size.x(), shape.size.y(), mesh); break;
    case scene::ShapeKind::cylinder: add_cylinder(shape.size.x(), shape.size.y(), mesh); break;
    case scene::ShapeKind::box:      add_box(shape.size, mesh); break;
    case scene::ShapeKind::ellipsoid: add_ellipsoid(shape.size, mesh); break;
    case scene::ShapeKind::hull:     add_hull(*shape.hull, mesh); break;
  }
  // clang-format on
  return mesh;
}

Mesh surface_of(const std::vector<Eigen::Vector3d>& corners) {
  Mesh mesh{.vertices = {}, .triangles = {}, .faceted = true};
  for (const Eigen::Vector3d& corner : corners) {
    const std::uint32_t index = add_vertex(corner, mesh);
    if (index % 3 == 2) mesh.triangles.push_back({index - 2, index - 1, index});
  }

  return welded(mesh);
}

Mesh welded(const Mesh& mesh) {
  Mesh result{{}, mesh.triangles, mesh.colour, mesh.faceted};
  const auto hash_of = [](const std::array<float, 3>& p) { return boost::hash_value(p); };
  std::unordered_map<std::array<float, 3>, std::uint32_t, decltype(hash_of)> known(mesh.vertices.size(), hash_of);
  std::vector<std::uint32_t> new_index;
  new_index.reserve(mesh.vertices.size());
  for (const std::array<float, 3>& vertex : mesh.vertices) {
    const auto [entry, is_new] = known.try_emplace(vertex, static_cast<std::uint32_t>(result.vertices.size()));
    if (is_new) result.vertices.push_back(vertex);
    new_index.push_back(entry->second);
  }
  for (auto& triangle : result.triangles) {
    for (std::uint32_t& corner : triangle) corner = new_index[corner];
  }
  return result;
}

void add_surface(const Mesh& surface, const Eigen::Affine3d& X_LS, const Colour& colour, std::vector<Mesh>& meshes) {
  const auto is_alike = [&](const Mesh& mesh) { return mesh.colour == colour && mesh.faceted == surface.faceted; };
  const auto alike = std::ranges::find_if(meshes, is_alike);
  Mesh& mesh = alike != meshes.end() ? *alike : meshes.emplace_back(Mesh{{}, {}, colour, surface.faceted});

  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const auto& [x, y, z] : surface.vertices) add_vertex(X_LS * Eigen::Vector3d(x, y, z), mesh);
  const bool mirrors = X_LS.linear().determinant() < 0;
  for (const auto& [a, b, c] : surface.triangles) {
    mesh.triangles.push_back({first + a, first + (mirrors ? c : b), first + (mirrors ? b : c)});
  }
}

}  // namespace droves::appearance
