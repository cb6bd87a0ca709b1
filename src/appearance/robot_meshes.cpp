#include "appearance/robot_meshes.hpp"

#include <algorithm>
#include <span>

#include "formats/mesh/locate.hpp"
#include "formats/mesh/read.hpp"
#include "formats/robot_file.hpp"

namespace droves::appearance {
namespace {

constexpr Colour plain{0.72F, 0.74F, 0.78F, 1};

std::vector<Mesh> load(const std::vector<scene::Visual>& visuals, scene::MeshLocator& locator, Surfaces& surfaces) {
  std::vector<Mesh> meshes;
  for (const auto& [source, colour] : visuals) {
    const Eigen::Affine3d X_LS = source.shape.X_LS * Eigen::Scaling(source.scale);
    if (source.mesh.empty()) {
      add_surface(surface_of(source.shape), X_LS, colour.value_or(plain), meshes);
    } else if (source.corners) {
      add_surface(surface_of(*source.corners), X_LS, colour.value_or(plain), meshes);
    } else {
      const std::string subject = source.place + ": visual mesh " + quote(source.mesh);
      add_surface(surfaces.of(locator.locate(source.mesh, subject), subject), X_LS, colour.value_or(plain), meshes);
    }
  }
  return meshes;
}

/// The link's collision shapes, or if it has none, rods from its origin to those of its children.
std::vector<Mesh> stand_in(const scene::Tree& tree, int link, const Colour& colour) {
  std::vector<Mesh> meshes;
  for (const scene::Shape& shape : tree.links[link].shapes) add_surface(surface_of(shape), shape.X_LS, colour, meshes);
  if (!meshes.empty()) return meshes;
  for (const scene::Link& child : tree.links) {
    const Eigen::Vector3d p_LC = child.X_PL.translation();
    if (child.parent != link || p_LC.isZero()) continue;
    const scene::Shape rod{scene::ShapeKind::capsule, {std::min(0.012, p_LC.norm() / 6), p_LC.norm(), 0}};
    const Eigen::Vector3d z = p_LC.normalized();
    Eigen::Affine3d X_LS(Eigen::Translation3d(p_LC / 2));
    X_LS.linear() << z.unitOrthogonal(), z.cross(z.unitOrthogonal()), z;
    add_surface(surface_of(rod), X_LS, colour, meshes);
  }
  return meshes;
}

void report(const std::vector<std::string>& faults, const std::string& robot, Warnings& warnings) {
  if (faults.empty()) return;
  const std::string links = faults.size() == 1 ? "1 link is" : std::to_string(faults.size()) + " links are";
  warn(warnings, "robot " + quote(robot),
       links + " drawn as collision shapes, since visuals cannot be read; the first: " + faults.front());
}

/// Fills in `meshes` for the links that came from one file.
void draw_file(const scene::Tree& tree, std::span<const int> links, std::vector<std::vector<Mesh>>& meshes,
               Surfaces& surfaces, Warnings& warnings) {
  const scene::Link& root = tree.links[links.front()];
  const scene::VisualFiles& files = *root.visual_files;
  std::map<std::string, scene::LinkVisuals> visuals;
  try {
    visuals = surfaces.visuals_of(files);
  } catch (const InputError& error) {
    for (const int link : links) visuals[tree.links[link].name].fault = error.what();
  }

  scene::MeshLocator locator(files.folder, files.packages);
  std::vector<std::string> faults;
  std::vector<int> without_visuals;
  for (const int link : links) {
    const auto found = visuals.find(tree.links[link].name);
    if (found == visuals.end()) {
      without_visuals.push_back(link);
      continue;
    }
    auto& [list, fault] = found->second;
    try {
      meshes[link] = load(list, locator, surfaces);
    } catch (const InputError& error) {
      fault = error.what();
    }
    if (fault.empty()) continue;
    faults.push_back(fault);
    surfaces.faults.push_back(fault);
    meshes[link] = stand_in(tree, link, list.empty() ? plain : list.front().colour.value_or(plain));
  }

  // In a robot that is otherwise whole, such links lie inside the visuals of their neighbours.
  if (visuals.empty() || !faults.empty()) {
    for (const int link : without_visuals) meshes[link] = stand_in(tree, link, plain);
  }
  locator.report(warnings);
  report(faults, scene::owner_of(tree, root), warnings);
}

}  // namespace

const Mesh& Surfaces::of(const std::filesystem::path& file, const std::string& subject) {
  const auto known = by_file_.find(file);
  return known != by_file_.end()
             ? known->second
             : by_file_.emplace(file, surface_of(scene::read_triangles(file, subject))).first->second;
}

const std::map<std::string, scene::LinkVisuals>& Surfaces::visuals_of(const scene::VisualFiles& files) {
  const std::pair key(files.file, files.expanded);
  if (!visuals_.contains(key)) visuals_.emplace(key, scene::read_visuals(files));
  return visuals_.at(key);
}

std::vector<std::vector<Mesh>> robot_meshes(const scene::Tree& tree, Surfaces& surfaces, Warnings& warnings) {
  std::vector<std::vector<Mesh>> meshes(tree.links.size());
  std::vector<int> links;
  for (std::size_t i = 0; i < tree.links.size(); ++i) {
    links.push_back(static_cast<int>(i));
    if (i + 1 < tree.links.size() && tree.links[i + 1].owner == tree.links[i].owner) continue;
    draw_file(tree, links, meshes, surfaces, warnings);
    links.clear();
  }
  return meshes;
}

std::vector<std::vector<Mesh>> stand_ins(const scene::Tree& tree) {
  std::vector<std::vector<Mesh>> meshes(tree.links.size());
  for (int link = 0; link < std::ssize(tree.links); ++link) meshes[link] = stand_in(tree, link, plain);
  return meshes;
}

}  // namespace droves::appearance
