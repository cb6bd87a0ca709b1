#include "scene/config/properties.hpp"
#include "scene/config/sections.hpp"
#include "scene/solid.hpp"
#include "scene/text/messages.hpp"

namespace droves::scene {
namespace {

constexpr double default_density = 1000;  ///< [kg/m^3]

}  // namespace

void read_object(const Value& entry, Assets& assets, Scene& scene) {
  Names keys = keys_with(shape_keys(), object_properties(ShapeKind::box));
  keys.insert(keys.begin(), "name");
  entry.allow_keys(keys);
  const Value* name = entry.find("name");
  if (name == nullptr) entry.fail("has no name; add `name`");
  const ShapeSource source = read_shape(entry);

  const int index = static_cast<int>(scene.trees.size());
  Tree& object = scene.trees.emplace_back();
  object.file = scene.file;
  object.is_object = true;
  Link& link = object.links.emplace_back();
  object.name = link.name = name->as_text();
  MeshLocator locator(assets.folder, assets.packages);
  link.shapes = load_shapes({source}, "object " + quote(object.name), locator, assets.meshes, scene.warnings);
  locator.report(scene.warnings);

  const Solid solid = solid_of(link.shapes);
  link.mass = default_density * solid.volume;
  read_properties(entry, object_properties(source.shape.kind), scene, index);
  normalize_orientation(entry, object.orientation, scene.warnings);
  if (source.shape.kind == ShapeKind::hull) {
    link.com = solid.centre;
    link.inertia = link.mass * solid.inertia_per_mass;
  }
}

}  // namespace droves::scene
