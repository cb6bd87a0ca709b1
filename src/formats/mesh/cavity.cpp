#include "formats/mesh/cavity.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace droves::scene {
namespace {

using Eigen::Vector3d;

/// Points that are spread evenly through a hull: those of an additive sequence in its bounding box that lie inside.
/// A hull that is nearly flat gets few or none.
Points samples_in(const Hull& hull) {
  constexpr std::size_t wanted = 128;
  constexpr int most_tries = 4096;
  const Eigen::Array3d stride{0.8191725134, 0.6710436067, 0.5497004779};  // inverse powers of the root of x^4 = x + 1
  Eigen::AlignedBox3d bounds;
  for (const Vector3d& vertex : hull.vertices) bounds.extend(vertex);
  Points normals;
  for (const std::vector<int>& face : hull.faces) normals.push_back(area_vector(hull.vertices, face));
  const auto is_inside = [&](const Vector3d& point) {
    for (std::size_t i = 0; i < normals.size(); ++i) {
      if (normals[i].dot(point - hull.vertices[hull.faces[i].front()]) > 0) return false;
    }
    return true;
  };
  Points samples;
  for (int i = 1; i <= most_tries && samples.size() < wanted; ++i) {
    const Eigen::Array3d turns = i * stride;
    const Vector3d point = bounds.min().array() + (turns - turns.floor()) * bounds.sizes().array();
    if (is_inside(point)) samples.push_back(point);
  }
  return samples;
}

/// The triangles' signed solid angles, as a share of all directions: 1 inside a closed mesh and 0 outside.
double winding_number(const Vector3d& point, const Points& corners) {
  double sum = 0;
  for (std::size_t i = 0; i + 2 < corners.size(); i += 3) {
    const Vector3d a = (corners[i] - point).normalized();
    const Vector3d b = (corners[i + 1] - point).normalized();
    const Vector3d c = (corners[i + 2] - point).normalized();
    // A triangle's solid angle W has tan(W / 2) = a . (b x c) / (1 + a . b + b . c + c . a).
    sum += std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a)) / (2 * std::numbers::pi);
  }
  return sum;
}

bool is_blocked(const Vector3d& point, const Vector3d& direction, const Points& corners) {
  for (std::size_t i = 0; i + 2 < corners.size(); i += 3) {
    const Vector3d a = corners[i] - point;
    const Vector3d b = corners[i + 1] - point;
    const Vector3d c = corners[i + 2] - point;
    // The ray meets the triangle if its direction is a positive mix of a, b and c.
    const double side = a.dot(b.cross(c));
    if (side * direction.dot(b.cross(c)) > 0 && side * direction.dot(c.cross(a)) > 0 &&
        side * direction.dot(a.cross(b)) > 0) {
      return true;
    }
  }
  return false;
}

/// Tries the directions to a cube's faces, edges and corners, turned so that none runs along a mesh's edges.
bool has_way_out(const Vector3d& point, const Points& corners) {
  const Eigen::AngleAxisd askew(0.1, Vector3d(1, 2, 3).normalized());
  for (int i = 0; i < 27; ++i) {
    const Vector3d direction = Eigen::Vector3i(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1).cast<double>();
    if (!direction.isZero() && !is_blocked(point, askew * direction, corners)) return true;
  }
  return false;
}

}  // namespace

double share_of_open_air(const Hull& hull, const Points& corners) {
  const Points samples = samples_in(hull);
  // A hole lets rays out but hardly changes the winding number; flipped triangles do the opposite.
  const auto is_air = [&](const Vector3d& point) {
    return std::abs(winding_number(point, corners)) < 0.25 && has_way_out(point, corners);
  };
  if (samples.empty()) return 0;
  return static_cast<double>(std::count_if(samples.begin(), samples.end(), is_air)) /
         static_cast<double>(samples.size());
}

}  // namespace droves::scene
