#include "config/patterns.hpp"

#include "base/messages.hpp"

namespace droves::scene {
namespace {

bool is_hidden(const Link& link) { return link.hidden; }
bool is_hidden(const Joint& /*joint*/) { return false; }

template <class Item>
std::vector<int> pick_items(const std::string& pattern, const Tree& robot, const std::vector<Item>& items,
                            std::string_view noun, std::string_view place, const std::string& owner) {
  const std::string& owner_name = owner.empty() ? robot.name : owner;
  Names names;
  std::vector<int> indices;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (is_hidden(items[i]) || owner_of(robot, items[i]) != owner_name) continue;
    names.push_back(items[i].name);
    indices.push_back(static_cast<int>(i));
  }
  std::vector<int> picks = pick_names(pattern, names, noun, place, owner_name);
  for (int& pick : picks) pick = indices[pick];
  return picks;
}

struct NamedLink {
  LinkIndex index;
  std::string name;
  std::string full_name;  ///< `robot/link`
};

std::vector<NamedLink> named_links(const Scene& scene) {
  std::vector<NamedLink> links;
  for (int t = 0; t < static_cast<int>(scene.trees.size()); ++t) {
    const Tree& tree = scene.trees[t];
    for (int i = 0; i < static_cast<int>(tree.links.size()); ++i) {
      const Link& link = tree.links[i];
      if (!link.hidden) links.push_back({{t, i}, link.name, owner_of(tree, link) + "/" + link.name});
    }
  }
  return links;
}

}  // namespace

std::vector<int> pick_links(const std::string& pattern, const Tree& robot, std::string_view place,
                            const std::string& owner) {
  return pick_items(pattern, robot, robot.links, "link", place, owner);
}

std::vector<int> pick_joints(const std::string& pattern, const Tree& robot, std::string_view place,
                             const std::string& owner) {
  return pick_items(pattern, robot, robot.joints, "moving joint", place, owner);
}

std::vector<LinkIndex> pick_scene_links(const std::string& pattern, const Scene& scene, std::string_view place) {
  const std::vector<NamedLink> links = named_links(scene);
  const bool qualified = pattern.find('/') != std::string::npos;
  Names names;
  for (const NamedLink& link : links) {
    // A link's own name may hold a slash too.
    const bool fits_own_name = pattern == link.name || matches_glob(pattern, link.name);
    names.push_back(qualified && !fits_own_name ? link.full_name : link.name);
  }
  std::vector<LinkIndex> picks;
  for (const int pick : pick_names(pattern, names, "link or object", place)) picks.push_back(links[pick].index);
  return picks;
}

LinkIndex pick_one_link(const Value& name, const Scene& scene, const std::string& nearby) {
  for (const NamedLink& link : named_links(scene)) {
    if (link.full_name == nearby + "/" + name.as_text()) return link.index;
  }
  const std::vector<LinkIndex> picks = pick_scene_links(name.as_text(), scene, name.place);
  if (picks.size() > 1) {
    name.fail("is " + quote(name.text) + ", which fits " + std::to_string(picks.size()) +
              " links; name one, as `robot/link`");
  }
  return picks.front();
}

bool names_joint(const std::string& pattern, const Tree& robot, int joint) {
  const std::string& name = robot.joints[joint].name;
  return pattern == name || pattern == owner_of(robot, robot.joints[joint]) + "/" + name;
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
    const std::vector<int> items = pick(settings.key, robot, settings.place, robot.name);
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
