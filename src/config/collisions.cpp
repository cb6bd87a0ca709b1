#include <algorithm>
#include <set>

#include "config/patterns.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

/// Each pair once, with its lower link first.
std::vector<LinkPair> read_pairs(const Value* list, const Scene& scene) {
  if (list == nullptr) return {};
  std::set<std::pair<LinkIndex, LinkIndex>> unique;
  for (const Value& entry : list->as_list()) {
    if (entry.items.size() != 2) entry.fail("is no pair; list pairs of links, as in [[arm/tool, table]]");
    const auto side = [&](int i) { return pick_scene_links(entry.items[i].as_text(), scene, entry.items[i].place); };
    const std::vector<LinkIndex> firsts = side(0);
    const std::vector<LinkIndex> seconds = side(1);
    if (firsts.size() == 1 && firsts == seconds) entry.fail("pairs a link with itself");
    for (const LinkIndex& first : firsts) {
      for (const LinkIndex& second : seconds) {
        if (first != second) unique.emplace(std::min(first, second), std::max(first, second));
      }
    }
  }
  std::vector<LinkPair> pairs;
  pairs.reserve(unique.size());
  for (const auto& [first, second] : unique) pairs.push_back({first, second});
  return pairs;
}

}  // namespace

void read_collisions(const Value& collisions, Scene& scene) {
  collisions.allow_keys({"add", "exclude"});
  scene.added_pairs = read_pairs(collisions.find("add"), scene);
  scene.excluded_pairs = read_pairs(collisions.find("exclude"), scene);
}

}  // namespace droves::scene
