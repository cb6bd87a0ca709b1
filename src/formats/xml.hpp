#pragma once

#include <tinyxml2.h>

#include <string>
#include <vector>

namespace droves::scene {

/// Those with a name, or all.
inline std::vector<const tinyxml2::XMLElement*> children(const tinyxml2::XMLElement& parent,
                                                         const char* name = nullptr) {
  std::vector<const tinyxml2::XMLElement*> found;
  for (const auto* at = parent.FirstChildElement(name); at != nullptr; at = at->NextSiblingElement(name))
    found.push_back(at);
  return found;
}

/// Empty if it is absent.
inline std::string attribute(const tinyxml2::XMLElement& element, const char* name) {
  const char* text = element.Attribute(name);
  return text != nullptr ? text : "";
}

}  // namespace droves::scene
