#include <algorithm>

#include "config/patterns.hpp"
#include "config/properties.hpp"
#include "config/sections.hpp"
#include "formats/robot_file.hpp"
#include "robot/inertia_checks.hpp"
#include "robot/solid.hpp"

namespace droves::scene {
namespace {

using Values = std::vector<const Value*>;

bool is_chosen(const Value& entry, std::string_view key, const std::string& usual, const std::string& other) {
  const Value* value = entry.find(key);
  return value != nullptr && value->as_choice({usual, other}) == other;
}

/// Applies `meshes` and `cylinders` to the URDF's shapes. Returns whether any were left out.
bool apply_shape_options(const Value& entry, std::vector<ShapeSources>& links) {
  const bool skip_meshes = is_chosen(entry, "meshes", "hull", "skip");
  const bool as_capsules = is_chosen(entry, "cylinders", "exact", "capsule");
  std::size_t skipped = 0;
  for (ShapeSources& sources : links) {
    if (skip_meshes) skipped += std::erase_if(sources, [](const ShapeSource& at) { return !at.mesh.empty(); });
    for (ShapeSource& source : sources) {
      if (as_capsules && source.shape.kind == ShapeKind::cylinder) source.shape.kind = ShapeKind::capsule;
    }
  }
  return skipped > 0;
}

/// The folder that really holds a URDF, which its relative paths start from even if a symbolic link led to it.
std::filesystem::path folder_of(const std::filesystem::path& file, const std::vector<ShapeSources>& links) {
  std::error_code ignored;
  if (!std::filesystem::is_symlink(file, ignored)) return file.parent_path();
  // An installed package links to each of its files, meshes included; a lone link leaves them behind.
  for (const ShapeSources& sources : links) {
    for (const ShapeSource& source : sources) {
      if (std::filesystem::is_regular_file(file.parent_path() / source.mesh, ignored)) return file.parent_path();
    }
  }
  return std::filesystem::canonical(file, ignored).parent_path();
}

void read_shapes(const Value& entry, const std::vector<ShapeSources>& from_urdf, const Values& replacements,
                 Assets& assets, Scene& scene) {
  Tree& robot = scene.trees.back();
  const Packages packages = read_packages(entry, assets);
  MeshLocator in_config(assets.folder, packages);
  MeshLocator in_urdf(folder_of(robot.file, from_urdf), packages,
                      ", replace the link's `shapes` under `links`, or set `meshes: skip` to leave all meshes out");
  const auto visual_files = std::make_shared<VisualFiles>(robot.file, folder_of(robot.file, from_urdf), packages);
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    robot.links[i].visual_files = visual_files;
    const bool is_replaced = replacements[i] != nullptr;
    robot.links[i].shapes = load_shapes(is_replaced ? read_shape_list(*replacements[i], scene.warnings) : from_urdf[i],
                                        "link " + quote(robot.links[i].name), is_replaced ? in_config : in_urdf,
                                        assets.meshes, scene.warnings);
  }
  in_config.report(scene.warnings);
  in_urdf.report(scene.warnings);
}

/// Makes the inertia follow a mass from the config: the URDF's in proportion, or else that of the solid shapes.
/// Returns false if there is neither.
bool fit_inertia(Link& link, double mass) {
  if (link.mass > 0) link.inertia *= mass / link.mass;
  if (link.mass > 0 || mass == 0 || !link.inertia.isZero(0)) return true;
  const Solid solid = solid_of(link.shapes);
  if (solid.volume == 0) return false;
  link.com = solid.centre;
  link.inertia = mass * solid.inertia_per_mass;
  return true;
}

void fit_inertias(Tree& robot, const Values& masses, const Values& inertias) {
  Names unknown;
  std::string place;
  for (std::size_t i = 0; i < masses.size(); ++i) {
    if (masses[i] == nullptr) continue;
    if (fit_inertia(robot.links[i], masses[i]->as_number(range::not_negative)) || inertias[i] != nullptr) continue;
    if (unknown.empty()) place = masses[i]->place;
    unknown.push_back(robot.links[i].name);
  }
  if (unknown.empty()) return;
  refuse(place, name_all("link", unknown) +
                    ": there is a mass, but neither an inertia nor collision shapes to work one out from; "
                    "add `inertia: [xx, yy, zz]` (zeros for a point mass) or `shapes`, or leave a frame at `mass: 0`");
}

void check_inertias(const Tree& robot, const Values& inertias, Warnings& warnings) {
  std::vector<std::string> places(inertias.size());
  for (std::size_t i = 0; i < inertias.size(); ++i) {
    places[i] = inertias[i] != nullptr ? inertias[i]->place : place_in(robot.file, robot.links[i].line);
  }
  check_inertia_tensors(robot, places, warnings);
}

}  // namespace

void read_links(const Value& entry, std::vector<ShapeSources> shapes, bool can_touch, Assets& assets, Scene& scene) {
  const int index = static_cast<int>(scene.trees.size()) - 1;
  Tree& robot = scene.trees.back();
  const std::size_t count = robot.links.size();
  Names keys = names_of(properties_in({Section::link, Section::surface}));
  keys.emplace_back("shapes");
  const std::vector<Match> matches = match_patterns(entry.find("links"), keys, robot);

  const bool has_skipped = apply_shape_options(entry, shapes);
  read_shapes(entry, shapes, last_values(matches, "shapes", count), assets, scene);
  const auto is_bare = [](const Link& link) { return link.shapes.empty(); };
  if (can_touch && has_skipped && std::all_of(robot.links.begin(), robot.links.end(), is_bare)) {
    warn(scene.warnings, entry.find("meshes")->place,
         entry.path + " has no shapes besides its meshes, so it touches nothing");
  }

  // A centre of mass or an inertia that any pattern gives then replaces the fitted one as it stands.
  const Values inertias = last_values(matches, "inertia", count);
  fit_inertias(robot, last_values(matches, "mass", count), inertias);
  for (int i = 0; i < static_cast<int>(count); ++i)
    read_properties(entry, properties_in({Section::surface}), scene, index, i);
  for (const Match& match : matches)
    read_properties(*match.settings, properties_in({Section::link, Section::surface}), scene, index, match.item);
  check_inertias(robot, inertias, scene.warnings);
}

}  // namespace droves::scene
