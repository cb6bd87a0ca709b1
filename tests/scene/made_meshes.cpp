#include "made_meshes.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "robot/solid.hpp"
#include "support/catch.hpp"

namespace droves::test {
namespace {

constexpr std::array<std::array<int, 3>, 4> triangles{{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};

Eigen::AlignedBox3d bounds_of(const scene::Hull& hull) {
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& vertex : hull.vertices) bounds.extend(vertex);
  return bounds;
}

}  // namespace

std::string wedge_obj() { return "v 0 0 0\nv 0.5 0 0\nv 0 1 0\nv 0 0 1.5\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"; }

std::string wedge_text_stl() {
  const std::array<std::string, 4> corners{"0 0 0", "0.5 0 0", "0 1 0", "0 0 1.5"};
  std::string text = "solid wedge\n";
  for (const auto& triangle : triangles) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const int corner : triangle) text += "vertex " + corners[corner] + "\n";
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid wedge\n";
}

std::string wedge_binary_stl(const std::string& header) {
  std::string bytes = header;
  bytes.resize(84 + 4 * 50);
  bytes[80] = 4;
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    for (std::size_t j = 0; j < 3; ++j) {
      const int corner = triangles[i][j];
      std::array<float, 3> position{};
      if (corner > 0) position[corner - 1] = 0.5F * static_cast<float>(corner);
      std::memcpy(&bytes[84 + 50 * i + 12 * (j + 1)], position.data(), sizeof(position));
    }
  }
  return bytes;
}

std::string wedge_dae(const std::string& asset, const std::string& nodes) {
  return "<?xml version='1.0'?>\n<COLLADA version='1.4.1'><asset>" + asset + R"(</asset>
<library_geometries><geometry id='wedge'><mesh><source id='points'>
<float_array id='numbers' count='12'>0 0 0 0.5 0 0 0 1 0 0 0 1.5</float_array>
<technique_common><accessor source='#numbers' count='4' stride='3'>
<param name='X' type='float'/><param name='Y' type='float'/><param name='Z' type='float'/>
</accessor></technique_common></source><vertices id='corners'><input semantic='POSITION' source='#points'/></vertices>
<triangles count='4'><input semantic='VERTEX' source='#corners' offset='0'/><p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id='scene'>
)" + nodes +
         "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#scene'/></scene></COLLADA>\n";
}

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  for (auto at = text.find(old_part); at != std::string::npos; at = text.find(old_part, at + new_part.size())) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

std::vector<double> measures_of(const scene::Shape& shape) {
  const Eigen::AlignedBox3d bounds = bounds_of(*shape.hull);
  std::vector<double> measures(bounds.min().begin(), bounds.min().end());
  measures.insert(measures.end(), bounds.max().begin(), bounds.max().end());
  measures.push_back(scene::solid_of({shape}).volume);
  // Rounded, so that lists can be compared whole.
  for (double& measure : measures) measure = std::round(measure * 1e6) / 1e6;
  return measures;
}

void check_is_sound(const scene::Hull& hull) {
  std::set<std::pair<int, int>> edges;
  double highest = 0;
  double bend = 0;
  int reflex_corners = 0;
  for (const std::vector<int>& face : hull.faces) {
    const auto corner = [&](std::size_t i) { return hull.vertices.at(face[i % face.size()]); };
    const Eigen::Vector3d normal = scene::area_vector(hull.vertices, face).normalized();
    const double offset = normal.dot(corner(0));
    for (const Eigen::Vector3d& vertex : hull.vertices) highest = std::max(highest, normal.dot(vertex) - offset);
    for (std::size_t i = 0; i < face.size(); ++i) {
      edges.emplace(face[i], face[(i + 1) % face.size()]);
      bend = std::max(bend, std::abs(normal.dot(corner(i)) - offset));
      if ((corner(i + 1) - corner(i)).cross(corner(i + 2) - corner(i + 1)).dot(normal) <= 0) ++reflex_corners;
    }
  }
  CHECK(hull.vertices.size() <= scene::Hull::most_vertices);
  CHECK(std::max(highest, bend) <= 5e-6 * bounds_of(hull).sizes().maxCoeff());
  CHECK(reflex_corners == 0);
  CHECK(std::all_of(edges.begin(), edges.end(), [&](auto edge) { return edges.contains({edge.second, edge.first}); }));
  CHECK(hull.vertices.size() + hull.faces.size() == edges.size() / 2 + 2);
}

}  // namespace droves::test
