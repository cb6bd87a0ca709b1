#include "config/properties.hpp"

#include <cmath>

namespace droves::scene {
namespace {

void read_vector_property(Value value, const Property& property, Scene& scene, int tree, int item) {
  // Three numbers are the diagonal of an inertia tensor.
  if (property.field == Field::inertia && value.items.size() == 3) {
    value.items.resize(6, {.kind = Value::Kind::scalar, .text = "0"});
  }
  const auto quantity = [&](std::size_t part) { return Quantity{property.field, tree, item, static_cast<int>(part)}; };
  std::vector<double> numbers(property.parts.size());
  for (std::size_t part = 0; part < numbers.size(); ++part) numbers[part] = nominal_value(scene, quantity(part));
  value.read_vector(property.parts, property.range, numbers);
  for (std::size_t part = 0; part < numbers.size(); ++part) set_value(scene, quantity(part), numbers[part]);
}

}  // namespace

Property size_property(ShapeKind kind) {
  Property size = property_of(Field::size);
  size.name = Names{"sphere", "capsule", "box", "cylinder"}.at(static_cast<std::size_t>(kind));
  if (kind != ShapeKind::sphere) size.parts = kind == ShapeKind::box ? Names{"x", "y", "z"} : Names{"radius", "length"};
  return size;
}

Properties object_properties(const Tree& object) {
  Properties own = properties_in({Section::object, Section::placement, Section::turn, Section::surface});
  if (object.variants.empty()) std::erase_if(own, [](const Property& row) { return row.field == Field::variant; });
  own.insert(own.begin(), property_of(Field::mass))->range = range::positive;
  if (object.links.size() > 1) std::erase_if(own, [](const Property& row) { return row.field == Field::scale; });
  if (object.is_plain_primitive()) own.insert(own.begin(), size_property(object.links.front().shapes.front().kind));
  return own;
}

Names shared_robot_keys() {
  return {"name",   "urdf",      "base",     "self_collision", "packages",
          "meshes", "cylinders", "attach",   "loops",          "gravity_compensation",
          "mjcf",   "body",      "keyframe", "without",        "arguments"};
}

Names shared_object_keys() { return {"name", "mesh", "shapes", "variants", "fixed", "count", "meshes"}; }

bool is_joint_start(Field field) { return field == Field::joint_position || field == Field::joint_velocity; }

bool is_left_to_leader(Field field) { return field == Field::kp || field == Field::kd || is_joint_start(field); }

Names keys_with(Names others, const Properties& properties) {
  for (const Property& property : properties) {
    if (!contains(others, property.name)) others.push_back(property.name);
  }
  return others;
}

void read_properties(const Value& map, const Properties& properties, Scene& scene, int tree, int item) {
  for (const Property& property : properties) {
    const Value* value = map.find(property.name);
    if (value == nullptr) continue;
    if (property.parts.empty()) {
      set_value(scene, {property.field, tree, item}, value->as_number(property.range));
    } else {
      read_vector_property(*value, property, scene, tree, item);
    }
  }
}

void normalize_orientation(const Value& map, Eigen::Quaterniond& orientation, Warnings& warnings) {
  const Value* given = map.find("orientation");
  if (given == nullptr) return;
  const double length = orientation.norm();
  const Value& latest = given->entries.empty() ? *given : given->entries.back();
  if (length < 1e-9) refuse(latest.place, given->path + " is zero, expected a quaternion x y z w such as [0, 0, 0, 1]");
  if (std::abs(length - 1) > 0.01) {
    warn(warnings, latest.place, given->path + " has length " + short_text(length) + ", and is scaled to 1");
  }
  orientation.normalize();
}

}  // namespace droves::scene
