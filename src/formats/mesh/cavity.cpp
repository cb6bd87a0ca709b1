#include "formats/mesh/cavity.hpp"

#include <algorithm>
#include <cmath>

#include "formats/mesh/indexed.hpp"
#include "formats/mesh/triangles.hpp"
#include "kernels/sensors/ray_mesh.hpp"

namespace droves::scene {
namespace {

using Eigen::Vector3d;

class HullPlanes {
 public:
  explicit HullPlanes(const Hull& hull) {
    for (const Vector3d& vertex : hull.vertices) bounds.extend(vertex);
    for (const std::vector<int>& face : hull.faces)
      planes_.emplace_back(area_vector(hull.vertices, face).normalized(), hull.vertices[face.front()]);
  }

  Eigen::AlignedBox3d bounds;

  [[nodiscard]] bool holds(const Vector3d& point, double depth) const {
    return std::ranges::all_of(planes_, [&](const auto& plane) { return plane.signedDistance(point) < -depth; });
  }

 private:
  std::vector<Eigen::Hyperplane<double, 3>> planes_;
};

/// Points that are spread evenly through a hull: those of an additive sequence in its bounding box that lie inside.
/// A hull that is nearly flat gets few or none.
Points samples_in(const HullPlanes& hull) {
  constexpr std::size_t wanted = 512;
  constexpr int most_tries = 8192;
  const Eigen::Array3d stride{0.8191725134, 0.6710436067, 0.5497004779};  // inverse powers of the root of x^4 = x + 1
  Points samples;
  for (int i = 1; i <= most_tries && samples.size() < wanted; ++i) {
    const Eigen::Array3d turns = i * stride;
    const Vector3d point = hull.bounds.min().array() + (turns - turns.floor()) * hull.bounds.sizes().array();
    if (hull.holds(point, 0)) samples.push_back(point);
  }
  return samples;
}

bool is_blocked(const Triangles& mesh, const Vector3d& point, const Vector3d& direction) {
  const auto narrowed = [](const Vector3d& p) { return kernels::Vec3<float>::load(p.cast<float>().eval().data()); };
  const kernels::Ray<float> ray{narrowed(point - mesh.bounds.center()), narrowed(direction)};
  const auto range = static_cast<float>(2 * mesh.bounds.sizes().norm());
  return hit_mesh(mesh.nodes.data(), mesh.triangles.data(), ray, range).triangle != kernels::none;
}

}  // namespace

// From each sample it looks both ways along the 13 axes through a cube's faces, edges and corners, turned so that none
// runs along a mesh's edges.
Cavity cavity_of(const Hull& hull, const Points& corners) {
  const Points samples = samples_in(HullPlanes(hull));
  const Triangles mesh = triangles_of(corners);
  if (mesh.triangles.empty()) return {};
  // A solid with a small hole in its surface has no cavity, but a bin that is one sheet has.
  const int fewest_ways_out = closed_runs(corners).empty() ? 3 : 1;
  constexpr int fewest_walled_axes = 3;
  const Eigen::AngleAxisd askew(0.1, Vector3d(1, 2, 3).normalized());
  Cavity cavity;
  for (const Vector3d& point : samples) {
    int ways_out = 0;
    int walled_axes = 0;
    for (int i = 0; i < 13; ++i) {
      const Vector3d axis = askew * Eigen::Vector3i(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1).cast<double>().normalized();
      const int open = (is_blocked(mesh, point, axis) ? 0 : 1) + (is_blocked(mesh, point, -axis) ? 0 : 1);
      ways_out += open;
      walled_axes += open == 0 ? 1 : 0;
    }
    if (ways_out < fewest_ways_out) continue;
    cavity.empty += 1 / static_cast<double>(samples.size());
    if (walled_axes >= fewest_walled_axes) cavity.walled += 1 / static_cast<double>(samples.size());
  }
  return cavity;
}

bool lies_on(const Hull& hull, const Points& corners) {
  const HullPlanes planes(hull);
  const double depth = std::min(1e-4, 1e-3 * planes.bounds.sizes().maxCoeff());
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    if (planes.holds((corners[i] + corners[i + 1] + corners[i + 2]) / 3, depth)) return false;
  }
  return true;
}

}  // namespace droves::scene
