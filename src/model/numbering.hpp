#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scene/scene.hpp"

namespace droves::model {

/// Where a tree's parts stand among those of the whole scene.
struct TreeStart {
  int link = 0;
  int joint = 0;
  int q = 0;        ///< of a free root
  int v = 0;        ///< of a free root
  int joint_q = 0;  ///< of its first joint
  int joint_v = 0;  ///< of its first joint
};

/// An entry for each tree, and a last one with the totals.
std::vector<TreeStart> number_trees(const scene::Scene& scene);

/// The links or the joints of a scene, as users name them.
class Names {
 public:
  static Names of_links(const scene::Scene& scene);
  static Names of_joints(const scene::Scene& scene);

  /// `robot/name` if the scene has several robots, or if the plain name is not unique.
  [[nodiscard]] const std::vector<std::string>& listed() const { return listed_; }
  /// Takes `robot/name`, or a name that only one robot has. Throws InputError.
  [[nodiscard]] int find(std::string_view name) const;

 private:
  template <class Item>
  Names(const scene::Scene& scene, std::vector<Item> scene::Tree::*items, std::string kind);

  std::string kind_;
  std::vector<std::string> plain_;
  std::vector<std::string> qualified_;
  std::vector<std::string> listed_;
};

}  // namespace droves::model
