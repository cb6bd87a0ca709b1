#pragma once

#include <string>
#include <vector>

#include "base/messages.hpp"
#include "config/value.hpp"
#include "scene/properties.hpp"

// Reads the numbers of scene/properties.hpp from a config.
namespace droves::scene {

/// A primitive's size, under the name of its kind.
Property size_property(ShapeKind kind);
/// Its placement, surface, mass and scale, and its size or its variant if it has one.
Properties object_properties(const Tree& object);

/// The keys of a robot and of an object that are the same in all worlds.
Names shared_robot_keys();
Names shared_object_keys();

/// Whether it is a joint's starting position or velocity.
bool is_joint_start(Field field);
/// Whether a pattern with a wildcard passes over this field of a mimic follower: the gains and the start.
bool is_left_to_leader(Field field);

/// The keys of `properties`, after some others.
Names keys_with(Names others, const Properties& properties);

/// Sets those of `properties` that `map` has, in the link or joint `item` of a tree.
void read_properties(const Value& map, const Properties& properties, Scene& scene, int tree = 0, int item = 0);
/// Makes a unit quaternion of the orientation that was read from `map`.
void normalize_orientation(const Value& map, Eigen::Quaterniond& orientation, Warnings& warnings);

}  // namespace droves::scene
