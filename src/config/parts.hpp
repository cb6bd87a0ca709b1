#pragma once

#include <string>
#include <vector>

#include "config/value.hpp"
#include "scene/scene.hpp"

// Links and joints that are counted through all the trees of a scene, hidden links included.
namespace droves::scene {

/// A link or a joint, with all the names that it answers to.
struct Part {
  int index;
  Names names;             ///< its own, then `robot/name`
  bool preferred = false;  ///< a pattern that picks any such part picks no other
};

template <class Item>
std::vector<Part> parts_of(const Scene& scene, std::vector<Item> Tree::*items) {
  std::vector<Part> parts;
  int index = -1;
  for (const Tree& tree : scene.trees) {
    for (const Item& item : tree.*items) {
      ++index;
      if constexpr (std::is_same_v<Item, Link>) {
        if (item.hidden) continue;
      }
      parts.push_back({index, {item.name, (item.owner.empty() ? tree.name : item.owner) + "/" + item.name}});
    }
  }
  return parts;
}

/// What a pattern or a list of patterns picks, in the order of the list and each once. A name is preferred to a
/// pattern, and only a pattern with a slash sees the robots' names. Refuses a pattern that picks nothing.
std::vector<int> pick_all(const Value& value, const std::vector<Part>& parts, const std::string& noun);
/// Also refuses a pattern that picks several.
int pick_one(const Value& value, const std::vector<Part>& parts, const std::string& noun);

}  // namespace droves::scene
