#include "scene/config/patterns.hpp"

#include "scene/text/messages.hpp"

namespace droves::scene {

std::vector<int> pick_links(const std::string& pattern, const Tree& robot, std::string_view place) {
  Names names;
  std::vector<int> indices;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    if (robot.links[i].hidden) continue;
    names.push_back(robot.links[i].name);
    indices.push_back(static_cast<int>(i));
  }
  std::vector<int> picks = pick_names(pattern, names, "link", place, robot.name);
  for (int& pick : picks) pick = indices[pick];
  return picks;
}

std::vector<int> pick_joints(const std::string& pattern, const Tree& robot, std::string_view place) {
  return pick_names(pattern, names_of(robot.joints), "moving joint", place, robot.name);
}

bool names_joint(const std::string& pattern, const Tree& robot, int joint) {
  const std::string& name = robot.joints[joint].name;
  return pattern == name || pattern == robot.name + "/" + name;
}

std::string why_follower_has_no_position(const Tree& robot, int follower) {
  const Joint& joint = robot.joints[follower];
  return "joint " + quote(joint.name) + " mimics " + quote(robot.joints[joint.mimic.value().leader].name) +
         " and starts where that puts it; set that joint's position instead";
}

std::vector<Match> match_patterns(const Value* patterns, const Names& keys, const Tree& robot) {
  std::vector<Match> matches;
  if (patterns == nullptr) return matches;
  const auto pick = patterns->key == "links" ? pick_links : pick_joints;
  for (const Value& settings : patterns->as_map()) {
    const std::vector<int> items = pick(settings.key, robot, settings.place);
    settings.allow_keys(keys);
    for (const int item : items) matches.push_back({&settings, item});
  }
  return matches;
}

std::vector<const Value*> last_values(const std::vector<Match>& matches, std::string_view key, std::size_t count) {
  std::vector<const Value*> values(count);
  for (const Match& match : matches) {
    if (const Value* value = match.settings->find(key)) values[match.item] = value;
  }
  return values;
}

}  // namespace droves::scene
