#pragma once

#include <string>
#include <vector>

#include "scene/config/value.hpp"
#include "scene/scene.hpp"
#include "scene/text/messages.hpp"

// The physical numbers of a scene. The config and `randomize` both read these tables, so they cannot disagree.
namespace droves::scene {

struct Property {
  std::string name;  ///< its key
  Field field;
  Range range;
  Names parts{};  ///< of a vector; none for a scalar
};

using Properties = std::vector<Property>;

const Properties& scene_properties();
const Properties& ground_properties();
const Properties& control_properties();
/// Pose and velocity, of a robot or an object.
const Properties& placement_properties();
const Properties& surface_properties();
const Properties& link_properties();
const Properties& joint_properties();
/// A primitive's size, under the name of its kind.
Property size_property(ShapeKind kind);
/// Its placement, surface and mass, and its size unless it is a mesh.
Properties object_properties(ShapeKind kind);

/// Whether a pattern with a wildcard passes over this field of a mimic follower: the gains and the starting position.
bool is_left_to_leader(Field field);

/// The keys of `properties`, after some others.
Names keys_with(Names others, const Properties& properties);

/// Sets those of `properties` that `map` has, in the link or joint `item` of a tree.
void read_properties(const Value& map, const Properties& properties, Scene& scene, int tree = 0, int item = 0);
/// Makes a unit quaternion of the orientation that was read from `map`.
void normalize_orientation(const Value& map, Eigen::Quaterniond& orientation, Warnings& warnings);

/// The value that the config gives a quantity, or that it has by default.
double nominal_value(Scene& scene, const Quantity& quantity);

}  // namespace droves::scene
