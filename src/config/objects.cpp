#include <algorithm>

#include "base/messages.hpp"
#include "config/properties.hpp"
#include "config/robot_entry.hpp"
#include "config/sections.hpp"
#include "robot/solid.hpp"

namespace droves::scene {
namespace {

constexpr double default_density = 1000;  ///< [kg/m^3]

/// Refuses any other way to give a shape beside the list `chosen`.
void check_stands_alone(const Value& chosen, const Value& entry) {
  Names rivals = shape_keys();
  rivals.emplace_back("shapes");
  for (const Value& value : entry.entries) {
    if (&value == &chosen || value.key == "scale" || !contains(rivals, value.key)) continue;
    value.fail("stands beside " + chosen.key + "; give only one of them");
  }
}

ShapeSources read_sources(const Value& entry, Warnings& warnings) {
  const Value* list = entry.find("shapes");
  if (list == nullptr) return {read_shape(entry)};
  check_stands_alone(*list, entry);
  if (list->as_list().empty()) list->fail("is empty, but an object needs a shape");
  return read_shape_list(*list, warnings);
}

/// The shapes of an object or of one of its variants, in a link that has no mass yet.
Link read_body(const Value& entry, const std::string& name, MeshUse use, Assets& assets, Warnings& warnings) {
  const ShapeSources sources = read_sources(entry, warnings);
  const std::string owner = "object " + quote(name);
  MeshLocator locator(assets.folder, assets.packages);
  Link link;
  link.name = name;
  link.shapes = load_shapes(sources, owner, use, locator, assets.meshes, warnings);
  locator.report(warnings);
  return link;
}

std::vector<Link> read_variants(const Value& list, const std::string& name, MeshUse use, Assets& assets,
                                Warnings& warnings) {
  if (list.as_list().empty()) list.fail("is empty, but an object needs a shape");
  if (!list.entries.empty()) list.entries.front().fail("cannot be set; set the list");
  Names keys = shape_keys();
  keys.insert(keys.end(), {"shapes", "mass"});
  std::vector<Link> variants;
  for (const Value& entry : list.items) {
    entry.allow_keys(keys);
    variants.push_back(read_body(entry, name, use, assets, warnings));
    check_only_meshes_scale(entry);
  }
  return variants;
}

/// A mesh's `scale` is in its hull by now, where it may also stretch and mirror.
void read_scale(const Value& entry, Tree& object) {
  const Value* scale = entry.find("scale");
  if (scale == nullptr) return;
  object.is_scaled_mesh = entry.find("mesh") != nullptr;
  if (!object.is_scaled_mesh) object.scale = scale->as_number(range::positive);
}

void fill_with_mass(Link& link, const Value* mass, const Tree& object) {
  const Solid solid = solid_of(link.shapes);
  // Where only some variants give a mass, the model scales none, so the others' are worked out at the final size.
  const double scale = object.mass_from_size ? 1 : object.scale;
  link.mass =
      mass != nullptr ? mass->as_number(range::positive) : default_density * solid.volume * scale * scale * scale;
  if (object.is_plain_primitive()) return;
  link.com = solid.centre;
  link.inertia = link.mass * solid.inertia_per_mass;
}

void read_masses(const Value& entry, Tree& object) {
  const Value* common = entry.find("mass");
  object.mass_from_size = common == nullptr;
  if (object.variants.empty()) return fill_with_mass(object.links.front(), common, object);

  const std::vector<Value>& entries = entry.find("variants")->items;
  const auto has_mass = [](const Value& variant) { return variant.find("mass") != nullptr; };
  if (std::any_of(entries.begin(), entries.end(), has_mass)) object.mass_from_size = false;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    fill_with_mass(object.variants[i], has_mass(entries[i]) ? entries[i].find("mass") : common, object);
    object.variants[i].surface = object.links.front().surface;
    object.variants[i].color = object.links.front().color;
  }
  object.links.front() = object.variants.front();
}

void check_fixed_object_rests(const Value& entry, const Tree& object) {
  const std::string cause = "is not zero, but the object is fixed";
  if (!object.velocity.isZero(0)) entry.find("velocity")->fail(cause);
  if (!object.angular_velocity.isZero(0)) entry.find("angular_velocity")->fail(cause);
}

Names object_keys() {
  Names keys = shared_object_keys();
  for (const std::string& key : shape_keys()) {
    if (!contains(keys, key)) keys.push_back(key);
  }
  keys.emplace_back("mass");
  return keys_with(keys_with(keys, properties_in({Section::placement})), properties_in({Section::surface}));
}

}  // namespace

void read_object(const Value& entry, Assets& assets, Scene& scene) {
  entry.allow_keys(object_keys());
  const Value* name = entry.find("name");
  if (name == nullptr) entry.fail("has no name; add `name`");

  const int index = static_cast<int>(scene.trees.size());
  Tree& object = scene.trees.emplace_back();
  object.name = name->as_text();
  object.file = scene.file;
  object.is_object = true;
  if (const Value* fixed = entry.find("fixed")) object.floating = !fixed->as_flag();
  const MeshUse use = mesh_use_of(entry, object.floating ? MeshUse::moving_object : MeshUse::fixed_object, assets);
  if (const Value* variants = entry.find("variants")) {
    check_stands_alone(*variants, entry);
    object.variants = read_variants(*variants, object.name, use, assets, scene.warnings);
    object.links = {object.variants.front()};
  } else {
    object.links = {read_body(entry, object.name, use, assets, scene.warnings)};
  }
  read_properties(entry, properties_in({Section::placement}), scene, index);
  read_properties(entry, properties_in({Section::surface}), scene, index);
  normalize_orientation(entry, object.orientation, scene.warnings);
  if (!object.floating) check_fixed_object_rests(entry, object);
  read_scale(entry, object);
  read_masses(entry, object);
}

void read_object_of_file(const Value& entry, Assets& assets, Scene& scene) {
  const Names own{"name", "mjcf", "body", "keyframe", "without", "meshes", "cylinders", "fixed", "mass", "links"};
  entry.allow_keys(keys_with(keys_with(own, properties_in({Section::placement})), properties_in({Section::surface})));
  const RobotFile file = robot_file_of(entry, assets);
  RobotDescription described = read_robot_file(file, scene.warnings);
  if (!described.tree.joints.empty()) entry.fail("has joints, so list it under `robots`");
  if (const Value* name = entry.find("name")) described.tree.name = name->as_text();
  if (const Value* fixed = entry.find("fixed")) described.tree.floating = !fixed->as_flag();
  described.tree.is_object = true;
  add_described_tree(entry, file, std::move(described), /*can_touch=*/true, assets, scene);
  if (const Value* mass = entry.find("mass")) {
    std::vector<Link>& links = scene.trees.back().links;
    double total = 0;
    for (const Link& link : links) total += link.mass;
    if (total == 0) mass->fail("cannot be set, as the file gives the body no inertia to scale");
    for (Link& link : links) {
      link.mass *= mass->as_number(range::positive) / total;
      link.inertia *= mass->as_number(range::positive) / total;
    }
  }
}

}  // namespace droves::scene
