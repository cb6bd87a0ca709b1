#pragma once

#include <tinyxml2.h>

#include <string>
#include <vector>

namespace droves::scene {

/// A link's place in the tree, with the elements that describe it.
struct OutlineEntry {
  const tinyxml2::XMLElement* link = nullptr;
  const tinyxml2::XMLElement* joint = nullptr;  ///< from its parent; null for the root
  int parent = -1;                              ///< index in the outline
};

/// The links of a cleaned <robot>, depth first, a link's children in the order of their joints in the file.
/// Refuses whatever is not one tree. urdfdom loses the order, and lets cycles and second parents pass.
std::vector<OutlineEntry> outline_tree(const tinyxml2::XMLElement& robot, const std::string& file);

}  // namespace droves::scene
