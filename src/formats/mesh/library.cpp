#include "formats/mesh/library.hpp"

#include <algorithm>
#include <cmath>

#include "base/file.hpp"
#include "droves/error.hpp"
#include "formats/mesh/cavity.hpp"
#include "formats/mesh/cutting.hpp"
#include "formats/mesh/hull.hpp"
#include "formats/mesh/indexed.hpp"
#include "formats/mesh/read.hpp"
#include "formats/mesh/triangles.hpp"
#include "robot/solid.hpp"

namespace droves::scene {
namespace {

Points distinct(Points points) {
  std::ranges::sort(points, [](const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
    return std::lexicographical_compare(a.data(), a.data() + 3, b.data(), b.data() + 3);
  });
  return {points.begin(), std::unique(points.begin(), points.end())};
}

double volume_of(const std::shared_ptr<const Hull>& hull) {
  return solid_of({{.kind = ShapeKind::hull, .hull = hull}}).volume;
}

}  // namespace

Points MeshLibrary::Scaled::scaled(std::span<const Eigen::Vector3d> points) const {
  Points result(points.begin(), points.end());
  for (Eigen::Vector3d& point : result) point.array() *= scale.array();
  return result;
}

// Scaling comes first, so that the error is in metres and a mirrored hull is not inside out.
std::shared_ptr<const Hull> MeshLibrary::Scaled::hull_of(std::span<const Eigen::Vector3d> points, int part,
                                                         Warnings& warnings) const {
  const Points vertices = distinct({points.begin(), points.end()});
  Hull made = reduced_hull(scaled(vertices), subject, warnings);
  made.file = name;
  made.mesh_scale = scale;
  made.mesh_vertices = static_cast<int>(vertices.size());
  made.part = part;
  return std::make_shared<const Hull>(std::move(made));
}

const Hull& MeshLibrary::Scaled::whole_hull(Warnings& warnings) {
  if (!hull) hull = hull_of(*corners, 0, warnings);
  return *hull;
}

const MeshLibrary::Hulls& MeshLibrary::Scaled::parts_in_file() {
  if (own_parts) return *own_parts;
  constexpr std::size_t most_parts = 512;
  constexpr double least_filling = 0.98;
  const auto runs = closed_runs(*corners);
  own_parts.emplace();
  if (runs.size() < 2 || runs.size() > most_parts) return *own_parts;
  Hulls parts;
  for (const std::span<const Eigen::Vector3d> run : runs) {
    Eigen::AlignedBox3d box;
    for (const Eigen::Vector3d& corner : run) box.extend(corner);
    const double volume = std::abs(volume_within(run));
    if (volume <= 1e-6 * std::pow(box.sizes().norm(), 3)) return *own_parts;
    Warnings of_no_concern;
    parts.push_back(hull_of(run, static_cast<int>(parts.size()), of_no_concern));
    if (volume * std::abs(scale.prod()) < least_filling * volume_of(parts.back())) return *own_parts;
  }
  return *(own_parts = std::move(parts));
}

bool MeshLibrary::Scaled::is_convex() const {
  constexpr std::size_t most_corners = 60'000;  // of more, the hull would take longer than the triangles
  if (corners->size() > most_corners || closed_runs(*corners).size() != 1) return false;
  const double volume = std::abs(volume_within(*corners) * scale.prod());
  if (volume == 0) return false;
  Warnings given_if_used;
  const std::shared_ptr<const Hull> tried = hull_of(*corners, 0, given_if_used);
  return volume > 0.9 * volume_of(tried) && lies_on(*tried, scaled(*corners));
}

// A mug has about 0.7 of its hull empty, and a banana 0.3. A robot's links have pockets that nothing is meant to enter.
bool MeshLibrary::Scaled::has_cavity(MeshUse use, Warnings& warnings) {
  constexpr double most_empty = 0.4;
  const double most_walled = use == MeshUse::moving_object ? 0.02 : 0.25;
  whole_hull(warnings);
  const double filled = closed_runs(*corners).size() == 1 ? std::abs(volume_within(*corners) * scale.prod()) : 0;
  if (filled > (1 - most_walled) * volume_of(hull)) return false;
  const Cavity cavity = cavity_of(*hull, scaled(*corners));
  return cavity.empty > most_empty || cavity.walled > most_walled;
}

const MeshLibrary::Hulls& MeshLibrary::cut(Scaled& mesh, Warnings& warnings) const {
  if (mesh.cut_parts) return *mesh.cut_parts;
  Hulls parts;
  for (const Points& part : cut_into_parts(*mesh.corners, mesh.name, parts_folder, mesh.subject, warnings)) {
    try {
      Warnings of_no_concern;
      parts.push_back(mesh.hull_of(part, static_cast<int>(parts.size()), of_no_concern));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a splinter without a volume holds nothing
    }
  }
  if (parts.empty()) refuse(mesh.subject, "CoACD found no convex parts in it; `meshes: hull` takes its hull instead");
  return *(mesh.cut_parts = std::move(parts));
}

Shape MeshLibrary::with_triangles(Scaled& mesh, Shape placed) {
  if (!mesh.as_triangles) {
    const auto triangles = std::make_shared<const Triangles>(triangles_of(mesh.scaled(*mesh.corners)));
    if (triangles->triangles.empty()) refuse(mesh.subject, "none of its triangles has an area; check its `scale`");
    Hull box{.vertices = {},
             .faces = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}},
             .file = mesh.name,
             .mesh_scale = mesh.scale};
    const Eigen::AlignedBox3d bounds(triangles->bounds.min().array() - 1e-6, triangles->bounds.max().array() + 1e-6);
    for (int i = 0; i < 8; ++i) box.vertices.push_back(bounds.corner(static_cast<Eigen::AlignedBox3d::CornerType>(i)));
    mesh.as_triangles = {.hull = std::make_shared<const Hull>(std::move(box)), .triangles = triangles};
  }
  placed.hull = mesh.as_triangles->hull;
  placed.triangles = mesh.as_triangles->triangles;
  return placed;
}

std::vector<Shape> MeshLibrary::shapes_for(Scaled& mesh, Shape placed, MeshUse use, Warnings& warnings) {
  constexpr std::size_t most_fixed_parts = 16;  // more are slower than their triangles
  const auto as_parts = [&](const Hulls& hulls) {
    std::vector<Shape> shapes(hulls.size(), placed);
    for (std::size_t i = 0; i < hulls.size(); ++i) shapes[i].hull = hulls[i];
    return shapes;
  };
  if (use != MeshUse::hull && !mesh.parts_in_file().empty() &&
      (use != MeshUse::fixed_object || mesh.parts_in_file().size() <= most_fixed_parts))
    return as_parts(mesh.parts_in_file());
  if (use == MeshUse::fixed_object ? !mesh.is_convex() : use == MeshUse::fixed_link && mesh.has_cavity(use, warnings))
    return {with_triangles(mesh, placed)};
  const bool moves_among_others = use == MeshUse::moving_object || use == MeshUse::touching_link;
  if (moves_among_others ? mesh.has_cavity(use, warnings) : use == MeshUse::parts && !mesh.is_convex())
    return as_parts(cut(mesh, warnings));
  mesh.whole_hull(warnings);
  return as_parts({mesh.hull});
}

std::vector<Shape> MeshLibrary::shapes_of(const ShapeSource& source, const std::filesystem::path& file, MeshUse use,
                                          const std::string& subject, Warnings& warnings) {
  std::shared_ptr<const Points> corners = source.corners;
  if (!corners) {
    std::shared_ptr<const Points>& known = files_[full_path(file)];
    if (!known) known = std::make_shared<const Points>(read_triangles(file, subject));
    corners = known;
  }
  const Eigen::Vector3d& scale = source.scale;
  Scaled& mesh = meshes_
                     .try_emplace({corners.get(), {scale.x(), scale.y(), scale.z()}},
                                  Scaled{corners, scale, source.corners ? source.mesh : file.string(), subject})
                     .first->second;
  if (source.is_surface) return {with_triangles(mesh, source.shape)};
  return shapes_for(mesh, source.shape, use, warnings);
}

std::vector<Shape> MeshLibrary::shapes_of(const Shape& shape, MeshUse use, Warnings& warnings) {
  const auto found =
      std::ranges::find_if(meshes_, [&](const auto& entry) { return shape.hull && entry.second.hull == shape.hull; });
  return found == meshes_.end() ? std::vector{shape} : shapes_for(found->second, shape, use, warnings);
}

}  // namespace droves::scene
