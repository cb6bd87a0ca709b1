#include <algorithm>

#include "config/motors.hpp"
#include "config/patterns.hpp"
#include "config/properties.hpp"
#include "config/sections.hpp"
#include "robot/kinematics.hpp"

namespace droves::scene {
namespace {

Properties properties_for(const Match& match, const Tree& robot) {
  Properties properties = properties_in({Section::joint, Section::command});
  if (!robot.joints[match.item].mimic) return properties;
  if (!names_joint(match.settings->key, robot, match.item)) {
    std::erase_if(properties, [](const Property& property) { return is_left_to_leader(property.field); });
    return properties;
  }
  for (const Property& property : properties) {
    const Value* given = is_joint_start(property.field) ? match.settings->find(property.name) : nullptr;
    if (given != nullptr) given->fail("cannot be set: " + why_follower_has_no_position(robot, match.item));
  }
  return properties;
}

bool starts_outside_limits(const Joint& joint) {
  constexpr double rounding = 1e-12;  // of a follower whose leader starts just at the follower's limit
  return joint.position < joint.lower - rounding || joint.position > joint.upper + rounding;
}

void warn_of_starts_outside_limits(const Tree& robot, const std::vector<const Value*>& positions, Warnings& warnings) {
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Joint& joint = robot.joints[i];
    const std::size_t leader = joint.mimic ? joint.mimic->leader : i;
    if (positions[leader] == nullptr || !starts_outside_limits(joint)) continue;
    if (joint.mimic && starts_outside_limits(robot.joints[leader])) continue;
    warn(warnings, positions[leader]->place,
         "joint " + quote(joint.name) + " starts at " + short_text(joint.position) + ", outside its limits " +
             short_text(joint.lower) + " to " + short_text(joint.upper));
  }
}

}  // namespace

void read_joints(const Value& entry, Scene& scene) {
  const int index = static_cast<int>(scene.trees.size()) - 1;
  Tree& robot = scene.trees.back();
  const std::vector<Match> matches =
      match_patterns(entry.find("joints"), names_of(properties_in({Section::joint, Section::command})), robot);
  const std::size_t count = robot.joints.size();
  for (int i = 0; i < static_cast<int>(count); ++i)
    read_properties(entry, properties_in({Section::command}), scene, index, i);
  // What the config says wins over what follows from the file's keyframe and actuators.
  for (const Match& match : matches) {
    Joint& joint = robot.joints[match.item];
    if (match.settings->find("position") != nullptr) joint.rest.reset();
    if (match.settings->find("effort") != nullptr) joint.command_ranges.back() = {};
  }
  for (const Match& match : matches) {
    read_properties(*match.settings, properties_for(match, robot), scene, index, match.item);
  }
  check_motors(entry, matches, robot, scene.timestep);
  place_followers(robot);
  warn_of_starts_outside_limits(robot, last_values(matches, "position", count), scene.warnings);
}

}  // namespace droves::scene
