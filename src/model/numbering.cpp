#include "model/numbering.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "droves/error.hpp"

namespace droves::model {

std::vector<TreeStart> number_trees(const scene::Scene& scene) {
  std::vector<TreeStart> starts;
  TreeStart next;
  for (const scene::Tree& tree : scene.trees) {
    next.joint_q = next.q + (tree.floating ? 7 : 0);
    next.joint_v = next.v + (tree.floating ? 6 : 0);
    starts.push_back(next);
    const int joints = static_cast<int>(tree.joints.size());
    next = {.link = next.link + static_cast<int>(tree.links.size()),
            .joint = next.joint + joints,
            .q = next.joint_q + joints,
            .v = next.joint_v + joints};
  }
  starts.push_back(next);
  return starts;
}

template <class Item>
Names::Names(const scene::Scene& scene, std::vector<Item> scene::Tree::*items, std::string kind)
    : kind_(std::move(kind)) {
  auto robots = std::ranges::count(scene.trees, false, &scene::Tree::is_object);
  for (const scene::Tree& tree : scene.trees) {
    robots += std::ranges::any_of(tree.links, [](const scene::Link& link) { return !link.owner.empty(); }) ? 1 : 0;
  }
  const auto names_an_object = [&](const std::string& name) {
    return std::ranges::any_of(scene.trees, [&](const scene::Tree& tree) {
      return tree.is_object && !(tree.*items).empty() && tree.name == name;
    });
  };
  for (const scene::Tree& tree : scene.trees) {
    for (const Item& item : tree.*items) {
      if constexpr (std::is_same_v<Item, scene::Link>) {
        if (item.hidden) continue;
      }
      plain_.push_back(item.name);
      qualified_.push_back((item.owner.empty() ? tree.name : item.owner) + "/" + item.name);
      const bool qualify = !tree.is_object && (robots > 1 || names_an_object(item.name));
      listed_.push_back(qualify ? qualified_.back() : item.name);
    }
  }
}

Names Names::of_links(const scene::Scene& scene) { return {scene, &scene::Tree::links, "link"}; }

Names Names::of_joints(const scene::Scene& scene) { return {scene, &scene::Tree::joints, "joint"}; }

int Names::find(std::string_view name) const {
  const std::string subject = kind_ + " \"" + std::string(name) + "\"";
  for (const std::vector<std::string>* names : {&listed_, &qualified_, &plain_}) {
    const auto found = std::ranges::find(*names, name);
    if (found == names->end()) continue;
    const auto index = found - names->begin();
    if (std::find(found + 1, names->end(), name) == names->end()) return static_cast<int>(index);
    throw InputError("several robots have a " + subject + "; say which, as in \"" + qualified_[index] + "\"");
  }
  return index_of(name, listed_, kind_);
}

}  // namespace droves::model
