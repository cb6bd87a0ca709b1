#include "formats/mesh/read.hpp"

#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "formats/mesh/formats.hpp"

namespace droves::scene {

Points read_triangles(const std::filesystem::path& file, const std::string& subject) {
  constexpr std::size_t most_mebibytes = 1024;
  const std::string extension = lower_case(file.extension().string());
  if (!contains({".stl", ".obj", ".dae"}, extension))
    refuse(subject, "only STL, OBJ and DAE files are read; convert it, as with `assimp export FILE mesh.stl`");
  const std::string bytes = read_file(file, subject, most_mebibytes);
  if (bytes.empty()) refuse(subject, "the file is empty");
  if (bytes.starts_with("version https://git-lfs")) refuse(subject, "it is a Git LFS pointer; run `git lfs pull`");
  Points corners = (extension == ".stl" ? read_stl : extension == ".obj" ? read_obj : read_dae)(bytes, subject);
  if (corners.empty()) refuse(subject, "it has no triangles");
  const auto is_finite = [](const Eigen::Vector3d& point) { return (point.array().abs() <= range::largest).all(); };
  if (!std::ranges::all_of(corners, is_finite)) refuse(subject, "a vertex is not finite");
  return corners;
}

}  // namespace droves::scene
