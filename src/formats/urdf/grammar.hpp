#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/numbers.hpp"

// The part of URDF that matters for physics.
namespace droves::scene::grammar {

struct Attribute {
  std::string name;
  std::size_t numbers = 0;  ///< how many it holds; 0 for text
  Range range = range::finite;
  bool required = true;
};

struct Element {
  std::vector<Attribute> attributes{};
  Names children{};
  Names required_children{};
};

inline Attribute optional(const std::string& name, std::size_t numbers, Range range = range::finite) {
  return {name, numbers, range, false};
}

inline const std::map<std::string, Element> elements{
    {"robot", {.children = {"link", "joint"}, .required_children = {"link"}}},
    {"link", {{{"name"}}, {"inertial", "collision"}}},
    {"inertial", {{}, {"origin", "mass", "inertia"}, {"mass", "inertia"}}},
    {"origin", {{optional("xyz", 3), optional("rpy", 3), optional("quat_xyzw", 4)}}},
    {"mass", {{{"value", 1, range::not_negative}}}},
    {"inertia", {{{"ixx", 1}, {"iyy", 1}, {"izz", 1}, {"ixy", 1}, {"ixz", 1}, {"iyz", 1}}}},
    {"collision", {{}, {"origin", "geometry"}, {"geometry"}}},
    {"geometry", {.children = {"sphere", "box", "capsule", "cylinder", "mesh"}}},
    {"sphere", {{{"radius", 1, range::not_negative}}}},
    {"box", {{{"size", 3, range::not_negative}}}},
    {"capsule", {{{"radius", 1, range::not_negative}, {"length", 1, range::not_negative}}}},
    {"cylinder", {{{"radius", 1, range::not_negative}, {"length", 1, range::not_negative}}}},
    {"mesh", {{{"filename"}, optional("scale", 3)}}},
    {"joint",
     {{{"name"}, {"type"}}, {"parent", "child", "origin", "axis", "limit", "dynamics", "mimic"}, {"parent", "child"}}},
    {"parent", {{{"link"}}}},
    {"child", {{{"link"}}}},
    {"axis", {{optional("xyz", 3)}}},
    {"limit",
     {{optional("lower", 1, range::any), optional("upper", 1, range::any), optional("effort", 1, range::any),
       optional("velocity", 1, range::any)}}},
    {"dynamics", {{optional("damping", 1, range::not_negative), optional("friction", 1, range::not_negative)}}},
    {"mimic", {{{"joint"}, optional("multiplier", 1), optional("offset", 1)}}},
};

inline const Names repeatable_elements{"link", "joint", "collision"};

// Common in real files and without effect on the physics, so not worth a warning.
inline const Names harmless_elements{"visual",      "material",          "gazebo", "transmission", "ros2_control",
                                     "calibration", "safety_controller", "mujoco", "sensor",       "self_filter"};
inline const Names harmless_attributes{"name", "dont_collapse"};
/// Limits of URDF 1.2 that are meant for planners, and that no motor enforces.
inline const Names planners_limits{"acceleration", "deceleration", "jerk"};

}  // namespace droves::scene::grammar
