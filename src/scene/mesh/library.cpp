#include "scene/mesh/library.hpp"

#include "scene/mesh/hull.hpp"
#include "scene/mesh/read.hpp"

namespace droves::scene {

std::shared_ptr<const Hull> MeshLibrary::hull(const std::filesystem::path& file, const Eigen::Vector3d& scale,
                                              const std::string& subject, Warnings& warnings) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(file, error);
  Entry& entry = entries_[error ? file : real];
  if (entry.vertices.empty()) entry.vertices = read_mesh(file, subject);
  std::shared_ptr<const Hull>& known = entry.hulls[{scale.x(), scale.y(), scale.z()}];
  if (known) return known;

  // Scaling comes first, so that the error is in metres and a mirrored hull is not inside out.
  Points points = entry.vertices;
  for (Eigen::Vector3d& point : points) point.array() *= scale.array();
  Hull hull = reduced_hull(std::move(points), subject, warnings);
  hull.file = file.string();
  hull.mesh_vertices = static_cast<int>(entry.vertices.size());
  known = std::make_shared<const Hull>(std::move(hull));
  return known;
}

}  // namespace droves::scene
