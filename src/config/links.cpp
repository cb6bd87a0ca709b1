#include <algorithm>

#include "config/patterns.hpp"
#include "config/properties.hpp"
#include "config/sections.hpp"
#include "robot/inertia_checks.hpp"
#include "robot/solid.hpp"

namespace droves::scene {
namespace {

using Values = std::vector<const Value*>;

bool is_chosen(const Value& entry, std::string_view key, const std::string& usual, const std::string& other) {
  const Value* value = entry.find(key);
  return value != nullptr && value->as_choice({usual, other}) == other;
}

/// Applies `meshes` and `cylinders` to the file's shapes. Returns whether any were left out.
bool apply_shape_options(const Value& entry, std::vector<ShapeSources>& links) {
  const bool skip_meshes = entry.find("meshes") != nullptr && entry.find("meshes")->text == "skip";
  const bool as_capsules = is_chosen(entry, "cylinders", "exact", "capsule");
  std::size_t skipped = 0;
  for (ShapeSources& sources : links) {
    if (skip_meshes)
      skipped += std::erase_if(sources, [](const ShapeSource& at) { return !at.mesh.empty() && !at.is_surface; });
    for (ShapeSource& source : sources) {
      if (as_capsules && source.shape.kind == ShapeKind::cylinder) source.shape.kind = ShapeKind::capsule;
    }
  }
  return skipped > 0;
}

void read_shapes(const Value& entry, const std::vector<ShapeSources>& from_file, MeshLocator& in_file,
                 const Values& replacements, Assets& assets, Scene& scene) {
  Tree& robot = scene.trees.back();
  MeshLocator in_config(assets.folder, read_packages(entry, assets));
  const bool stands = !robot.floating && robot.joints.empty() && entry.find("attach") == nullptr;
  const MeshUse use = mesh_use_of(entry,
                                  stands            ? MeshUse::fixed_object
                                  : robot.is_object ? MeshUse::moving_object
                                                    : MeshUse::link,
                                  assets);
  if (use == MeshUse::link) assets.undecided.push_back(robot.name);
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const bool is_replaced = replacements[i] != nullptr;
    robot.links[i].shapes = load_shapes(is_replaced ? read_shape_list(*replacements[i], scene.warnings) : from_file[i],
                                        "link " + quote(robot.links[i].name), use, is_replaced ? in_config : in_file,
                                        assets.meshes, scene.warnings);
  }
  in_config.report(scene.warnings);
  in_file.report(scene.warnings);
  const auto is_ground = [](const Shape& shape) { return shape.triangles != nullptr; };
  for (const Link& link : robot.links) {
    if ((robot.floating || entry.find("attach") != nullptr) && std::ranges::any_of(link.shapes, is_ground))
      entry.fail("must stay fixed, as link " + quote(link.name) + " has a height field");
  }
}

/// Makes the inertia follow a mass from the config: the file's in proportion, or else that of the solid shapes.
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

void read_links(const Value& entry, std::vector<ShapeSources> shapes, MeshLocator in_file, bool can_touch,
                Assets& assets, Scene& scene) {
  const int index = static_cast<int>(scene.trees.size()) - 1;
  Tree& robot = scene.trees.back();
  const std::size_t count = robot.links.size();
  Names keys = names_of(properties_in({Section::link, Section::surface}));
  keys.emplace_back("shapes");
  const std::vector<Match> matches = match_patterns(entry.find("links"), keys, robot);

  const bool has_skipped = apply_shape_options(entry, shapes);
  read_shapes(entry, shapes, in_file, last_values(matches, "shapes", count), assets, scene);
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
