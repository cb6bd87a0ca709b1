#include "formats/mesh/library.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/mesh/cavity.hpp"
#include "formats/mesh/hull.hpp"
#include "formats/mesh/read.hpp"

namespace droves::scene {
namespace {

Points distinct(Points points) {
  std::ranges::sort(points, [](const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
    return std::lexicographical_compare(a.data(), a.data() + 3, b.data(), b.data() + 3);
  });
  return {points.begin(), std::unique(points.begin(), points.end())};
}

}  // namespace

std::shared_ptr<const Hull> MeshLibrary::hull(const std::filesystem::path& file, const Eigen::Vector3d& scale,
                                              const std::string& subject, Warnings& warnings) {
  Entry& entry = entry_of(file);
  if (entry.corners.empty()) {
    entry.corners = read_triangles(file, subject);
    entry.vertices = distinct(entry.corners);
  }
  std::shared_ptr<const Hull>& known = entry.hulls[{scale.x(), scale.y(), scale.z()}];
  if (known) return known;

  // Scaling comes first, so that the error is in metres and a mirrored hull is not inside out.
  Points points = entry.vertices;
  for (Eigen::Vector3d& point : points) point.array() *= scale.array();
  Hull hull = reduced_hull(std::move(points), subject, warnings);
  hull.file = file.string();
  hull.mesh_scale = scale;
  hull.mesh_vertices = static_cast<int>(entry.vertices.size());
  known = std::make_shared<const Hull>(std::move(hull));
  return known;
}

void MeshLibrary::warn_of_cavity(const Hull& hull, const Eigen::Vector3d& scale, const std::string& subject,
                                 Warnings& warnings) {
  constexpr double large_share = 0.4;  // a mug has about 0.7, a banana 0.3
  if (std::exchange(entry_of(hull.file).is_searched_for_cavity, true)) return;
  Points corners = entry_of(hull.file).corners;
  for (Eigen::Vector3d& corner : corners) corner.array() *= scale.array();
  const double share = share_of_open_air(hull, corners);
  if (share <= large_share) return;
  warn(warnings, subject,
       "it collides as its convex hull, which fills a cavity of about " + std::to_string(10 * std::lround(10 * share)) +
           "% of its volume; to keep that open, build the object from convex parts under `shapes`");
}

MeshLibrary::Entry& MeshLibrary::entry_of(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(file, error);
  return entries_[error ? file : real];
}

}  // namespace droves::scene
