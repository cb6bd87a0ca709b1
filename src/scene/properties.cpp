#include "scene/properties.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "scene/colours.hpp"

namespace droves::scene {
namespace {

Slot find(double& number, int /*part*/) { return {&number}; }
Slot find(std::optional<double>& optional, int /*part*/) { return {nullptr, nullptr, &optional}; }
Slot find(Eigen::Vector3d& vector, int part) { return {&vector[part]}; }
Slot find(std::array<std::optional<double>, 3>& parts, int part) { return {nullptr, nullptr, &parts.at(part)}; }
Slot find(Eigen::Quaterniond& turn, int part) { return {&turn.coeffs()[part]}; }
Slot find(Eigen::Matrix3d& tensor, int part) {
  constexpr std::array rows{0, 1, 2, 0, 0, 1};
  constexpr std::array columns{0, 1, 2, 1, 2, 2};
  return {&tensor(rows.at(part), columns.at(part)), &tensor(columns.at(part), rows.at(part))};
}
Slot find(Slot none, int /*part*/) { return none; }

template <class Real>
kernels::Number<Real>* find(kernels::Number<Real>& number, int /*part*/) {
  return &number;
}
template <class Real>
kernels::Number<Real>* find(kernels::Number<Real>* parts, int part) {
  return parts + part;
}
std::nullptr_t find(std::nullptr_t none, int /*part*/) { return none; }

// A number's place in the records `at`: in a description, and in a model. Mostly the two are spelt alike.
#define DROVES_IN(in_description, in_model)                                                       \
  Access {                                                                                        \
    []([[maybe_unused]] const Described& at, int part) { return find(in_description, part); }, {  \
      []([[maybe_unused]] const Modelled<float>& at, int part) -> kernels::Number<float>* {       \
        return find(in_model, part);                                                              \
      },                                                                                          \
          []([[maybe_unused]] const Modelled<double>& at, int part) -> kernels::Number<double>* { \
            return find(in_model, part);                                                          \
          }                                                                                       \
    }                                                                                             \
  }
#define DROVES_AT(member) DROVES_IN(at.member, at.member)

Properties of_motion() {
  using enum Section;
  using namespace derived;
  using range::fraction, range::not_negative, range::not_negative_limit, range::positive, range::positive_limit;
  const Names xyz{"x", "y", "z"};
  const Names rgb{"r", "g", "b"};
  constexpr Field other = Field::unnamed;
  constexpr unsigned sizes = inertias | shapes | bounds;
  // clang-format off
  return {
    {scene, "gravity", DROVES_AT(scene.gravity), range::finite, environment, "[m/s^2]", other, xyz},
    {control, "scale", DROVES_IN(at.scene.control.scale, at.scene.control_scale), not_negative, environment,
     "Of random targets [rad or m].", Field::control_scale},
    {pushes, "scale", DROVES_IN(at.scene.push_scale, nullptr), not_negative, nothing, "Multiplies every push.",
     Field::push_scale, {}, 1},

    {ground, "friction", DROVES_IN(at.scene.ground.value().friction, at.scene.ground.friction), not_negative, shapes, "",
     other, {}, 1},
    {ground, "restitution", DROVES_IN(at.scene.ground.value().restitution, at.scene.ground.restitution), fraction, shapes, ""},
    {ground, "torsional_friction",
     DROVES_IN(at.scene.ground.value().torsional_friction, at.scene.ground.torsional_friction), not_negative, shapes, "[m]"},
    {ground, "rolling_friction",
     DROVES_IN(at.scene.ground.value().rolling_friction, at.scene.ground.rolling_friction), not_negative, shapes, "[m]"},
    {ground, "color", DROVES_IN(at.scene.ground_color, nullptr), fraction, nothing, "", Field::ground_color, rgb},

    {size, "size", DROVES_IN(at.link->shapes.front().size, at.size), positive, sizes, "[m]", Field::size},
    {object, "scale", DROVES_AT(tree->scale), positive, sizes, "", Field::scale},
    {object, "variant", DROVES_IN(Slot{}, at.tree->variant), not_negative, sizes, "", Field::variant},

    {placement, "position", DROVES_AT(tree->position), range::finite, placements, "[m]", Field::position, xyz},
    {placement, "orientation", DROVES_AT(tree->orientation), range::finite, placements, "", Field::orientation,
     {"x", "y", "z", "w"}},
    {turn, "roll", DROVES_IN(Slot{}, at.tree->turn[0]), range::finite, placements, "", Field::roll},
    {turn, "pitch", DROVES_IN(Slot{}, at.tree->turn[1]), range::finite, placements, "", Field::pitch},
    {turn, "yaw", DROVES_IN(Slot{}, at.tree->turn[2]), range::finite, placements, "", Field::yaw},
    {placement, "velocity", DROVES_AT(tree->velocity), range::finite, nothing, "At the start [m/s].", Field::velocity, xyz},
    {placement, "angular_velocity", DROVES_AT(tree->angular_velocity), range::finite, nothing, "At the start [rad/s].",
     Field::angular_velocity, xyz},

    {link, "mass", DROVES_AT(link->mass), not_negative, inertias, "[kg]", Field::mass},
    {link, "com", DROVES_AT(link->com), range::finite, inertias, "The centre of mass [m].", other, xyz},
    {link, "inertia", DROVES_AT(link->inertia), range::finite, inertias, "[kg m^2]", Field::inertia,
     {"xx", "yy", "zz", "xy", "xz", "yz"}},

    {surface, "friction", DROVES_AT(link->surface.friction), not_negative, shapes, "", other, {}, 1},
    {surface, "restitution", DROVES_AT(link->surface.restitution), fraction, shapes, ""},
    {surface, "torsional_friction", DROVES_AT(link->surface.torsional_friction), not_negative, shapes, "[m]"},
    {surface, "rolling_friction", DROVES_AT(link->surface.rolling_friction), not_negative, shapes, "[m]"},
    {surface, "color", DROVES_IN(at.link->color, nullptr), fraction, nothing, "", Field::color, rgb},

    {joint, "kp", DROVES_AT(joint->kp), not_negative, settings, "The drive's stiffness.", Field::kp},
    {joint, "kd", DROVES_AT(joint->kd), not_negative, settings, "The drive's damping.", Field::kd},
    {joint, "armature", DROVES_AT(joint->armature), not_negative, settings, "The rotor's reflected inertia."},
    {joint, "damping", DROVES_AT(joint->damping), not_negative, settings, "Viscous, and passive."},
    {joint, "friction", DROVES_AT(joint->friction), not_negative, settings, "Dry, as a torque or force."},
    {joint, "stiffness", DROVES_AT(joint->stiffness), not_negative, settings, "Of a passive spring."},
    {joint, "spring_rest", DROVES_AT(joint->spring_rest), range::finite, settings, "Where that spring is slack."},
    {joint, "effort", DROVES_AT(joint->effort), not_negative_limit, settings, ".inf is no limit; 0 makes it passive."},
    {joint, "velocity_limit", DROVES_AT(joint->velocity_limit), positive_limit, settings, "", Field::velocity_limit},
    {joint, "position", DROVES_AT(joint->position), range::finite, settings, "At the start.", Field::joint_position},
    {joint, "velocity", DROVES_AT(joint->velocity), range::finite, nothing, "At the start.", Field::joint_velocity},
    {joint, "rest", DROVES_AT(joint->rest), range::finite, settings, "The drive's first target.", Field::rest},
    {joint, "stall_torque", DROVES_AT(joint->stall_torque), positive_limit, settings, "", Field::stall_torque},
    {command, "delay", DROVES_AT(joint->delay), not_negative, settings, "Until a command acts [s].", Field::delay},

    {nowhere, "tile", DROVES_IN(Slot{}, nullptr), not_negative, placements, "", Field::tile},
  };
  // clang-format on
}

Properties of_sensing() {
  using enum Section;
  using derived::nothing, range::fraction, range::not_negative;
  const Names xyz{"x", "y", "z"};
  const Names rgb{"r", "g", "b"};
  constexpr Range angle_of_view{1e-3, 3.1, "an angle from 0.001 to 3.1 rad"};
  constexpr Field other = Field::unnamed;
  // clang-format off
  return {
    {sensor, "delay", DROVES_IN(at.sensor->delay, nullptr), not_negative, nothing, "", Field::sensor_delay},
    {camera, "position", DROVES_IN(at.sensor->camera.position, nullptr), range::finite, nothing, "[m]", other, xyz},
    {camera, "roll", DROVES_IN(at.sensor->camera.roll, nullptr), range::finite, nothing, "[rad]"},
    {camera, "pitch", DROVES_IN(at.sensor->camera.pitch, nullptr), range::finite, nothing, "Positive looks down [rad]."},
    {camera, "yaw", DROVES_IN(at.sensor->camera.yaw, nullptr), range::finite, nothing, "Positive looks left [rad]."},
    {camera, "fov", DROVES_IN(at.sensor->camera.fov, nullptr), angle_of_view, nothing, "From left to right [rad]."},

    {light, "direction", DROVES_IN(at.scene.light.direction, nullptr), range::finite, nothing, "In which it travels.", other, xyz},
    {light, "intensity", DROVES_IN(at.scene.light.intensity, nullptr), not_negative, nothing, ""},
    {light, "ambient", DROVES_IN(at.scene.light.ambient, nullptr), not_negative, nothing, ""},
    {light, "sky", DROVES_IN(at.scene.light.sky, nullptr), fraction, nothing, "The colour where nothing is hit.", other, rgb},
  };
  // clang-format on
}

Properties table() {
  Properties all = of_motion();
  std::ranges::move(of_sensing(), std::back_inserter(all));
  return all;
}

Slot slot_of(Scene& scene, const Quantity& quantity) {
  Described at{scene};
  if (quantity.item < std::ssize(scene.sensors)) at.sensor = &scene.sensors[quantity.item];
  if (quantity.tree < std::ssize(scene.trees)) {
    at.tree = &scene.trees[quantity.tree];
    if (quantity.item < std::ssize(at.tree->links)) at.link = &at.tree->links[quantity.item];
    if (quantity.item < std::ssize(at.tree->joints)) at.joint = &at.tree->joints[quantity.item];
  }
  return property_of(quantity.field).access.described(at, quantity.part);
}

/// A friction that the config leaves open is that of the file's first geom there, if there is one.
double unset_value(const Scene& scene, const Quantity& quantity) {
  const Property& property = property_of(quantity.field);
  if (quantity.field == Field::color) return usual_colour(scene, quantity.tree)[quantity.part];
  std::optional<Geom> geom;
  if (property.section == Section::ground) geom = scene.ground_geom;
  if (property.section == Section::surface) {
    const std::vector<Shape>& shapes = scene.trees[quantity.tree].links[quantity.item].shapes;
    if (!shapes.empty()) geom = shapes.front().geom;
  }
  if (!geom || property.name == "restitution") return property.if_unset;
  const Friction own = GeomPair(geom, std::nullopt, false).friction();
  return property.name == "friction"             ? own.sliding
         : property.name == "torsional_friction" ? own.torsional
                                                 : own.rolling;
}

}  // namespace

const Properties& all_properties() {
  static const Properties numbered = [] {
    Properties rows = table();
    int next = static_cast<int>(Field::unnamed);
    for (Property& row : rows) {
      if (row.field == Field::unnamed) row.field = static_cast<Field>(next++);
    }
    return rows;
  }();
  return numbered;
}

Properties properties_in(std::initializer_list<Section> sections) {
  Properties found;
  for (const Section section : sections)
    std::ranges::copy_if(all_properties(), std::back_inserter(found),
                         [&](const Property& row) { return row.section == section; });
  return found;
}

const Property& property_of(Field field) { return *std::ranges::find(all_properties(), field, &Property::field); }

Field field_named(Section section, std::string_view name) {
  const auto is_it = [&](const Property& row) { return row.section == section && row.name == name; };
  return std::ranges::find_if(all_properties(), is_it)->field;
}

double nominal_value(const Scene& scene, const Quantity& quantity) {
  const Slot slot = slot_of(const_cast<Scene&>(scene), quantity);
  if (slot.optional == nullptr) return slot.number != nullptr ? *slot.number : 0;
  if (quantity.field != Field::rest) return slot.optional->value_or(unset_value(scene, quantity));
  return slot.optional->value_or(scene.trees[quantity.tree].joints[quantity.item].position);
}

void set_value(Scene& scene, const Quantity& quantity, double value) {
  const Slot slot = slot_of(scene, quantity);
  if (slot.optional != nullptr) *slot.optional = value;
  if (slot.number != nullptr) *slot.number = value;
  if (slot.mirror != nullptr) *slot.mirror = value;
}

}  // namespace droves::scene
