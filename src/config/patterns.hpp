#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/value.hpp"
#include "scene/scene.hpp"

// Which links and joints the patterns in a config pick.
namespace droves::scene {

/// Indices in Tree::links, never of a hidden link, among those that came with the robot `owner`; by default the tree's
/// own. Like the two below, it refuses a pattern that picks nothing.
std::vector<int> pick_links(const std::string& pattern, const Tree& robot, std::string_view place,
                            const std::string& owner = "");
std::vector<int> pick_joints(const std::string& pattern, const Tree& robot, std::string_view place,
                             const std::string& owner = "");
/// Among all robots and objects, by the link's name or by `robot/link`.
std::vector<LinkIndex> pick_scene_links(const std::string& pattern, const Scene& scene, std::string_view place);
/// The one link that `name` picks. A name without a slash is first looked for in the robot `nearby`.
LinkIndex pick_one_link(const Value& name, const Scene& scene, const std::string& nearby = "");

/// Whether a pattern that picks a joint does so by its name, with no wildcard.
bool names_joint(const std::string& pattern, const Tree& robot, int joint);
/// Why a follower takes no starting position.
std::string why_follower_has_no_position(const Tree& robot, int follower);

/// A pattern's settings, for one of the links or joints that it picks.
struct Match {
  const Value* settings;
  int item;
};

/// The matches of all patterns under a robot's `links` or `joints`, in order. Settings may have only these `keys`.
std::vector<Match> match_patterns(const Value* patterns, const Names& keys, const Tree& robot);
/// For each of `count` links or joints, the value of `key` that wins, or null.
std::vector<const Value*> last_values(const std::vector<Match>& matches, std::string_view key, std::size_t count);

}  // namespace droves::scene
