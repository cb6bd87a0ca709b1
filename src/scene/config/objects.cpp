#include <numbers>

#include "scene/config/properties.hpp"
#include "scene/config/sections.hpp"
#include "scene/text/messages.hpp"

namespace droves::scene {
namespace {

constexpr double default_density = 1000;  ///< [kg/m^3]

Names shape_keys() { return {"box", "sphere", "capsule", "cylinder", "mesh"}; }

const Value& find_shape(const Value& entry) {
  const Value* shape = nullptr;
  for (const Value& value : entry.entries) {
    if (!contains(shape_keys(), value.key)) continue;
    if (shape != nullptr) value.fail("is a second shape, beside " + shape->key + "; an object has one");
    shape = &value;
  }
  if (shape == nullptr)
    entry.fail("has no shape; add `box: [x, y, z]`, `sphere: radius` or `capsule: [radius, length]`");
  return *shape;
}

ShapeKind kind_of(const Value& shape) {
  if (shape.key == "box") return ShapeKind::box;
  if (shape.key == "sphere") return ShapeKind::sphere;
  if (shape.key == "capsule") return ShapeKind::capsule;
  shape.fail("is not supported yet; use a box, a sphere or a capsule");
}

double volume_of(const Shape& shape) {
  if (shape.kind == ShapeKind::box) return shape.size.prod();
  // A sphere is a capsule of length 0.
  const double radius = shape.size[0];
  return std::numbers::pi * radius * radius * (4 * radius / 3 + shape.size[1]);
}

}  // namespace

void read_object(const Value& entry, Scene& scene) {
  Names keys = keys_with(shape_keys(), object_properties(ShapeKind::box));
  keys.insert(keys.begin(), "name");
  entry.allow_keys(keys);
  const Value* name = entry.find("name");
  if (name == nullptr) entry.fail("has no name; add `name`");
  const Value& shape = find_shape(entry);

  const int index = static_cast<int>(scene.trees.size());
  Tree& object = scene.trees.emplace_back();
  object.file = scene.file;
  object.is_object = true;
  Link& link = object.links.emplace_back();
  object.name = link.name = name->as_text();
  link.shapes.push_back({.kind = kind_of(shape)});

  const Properties properties = object_properties(link.shapes.front().kind);
  read_properties(entry, properties, scene, index);
  normalize_orientation(entry, object, scene.warnings);
  const Names& sizes = properties.front().parts;
  if (shape.kind == Value::Kind::map && shape.entries.size() != sizes.size()) shape.fail("needs " + join(sizes));
  if (entry.find("mass") == nullptr) link.mass = default_density * volume_of(link.shapes.front());
}

}  // namespace droves::scene
