#include "config/headers.hpp"

#include <algorithm>

#include "base/messages.hpp"
#include "config/parts.hpp"

namespace droves::scene {
namespace {

/// `a*` becomes `[aA]*`. A pattern that has sets of its own is left alone.
std::string in_any_case(const std::string& pattern) {
  if (pattern.find('[') != std::string::npos) return pattern;
  std::string wider;
  for (const char letter : lower_case(pattern)) {
    const bool has_case = letter >= 'a' && letter <= 'z';
    wider += has_case ? std::string{'[', letter, static_cast<char>(letter - 'a' + 'A'), ']'} : std::string{letter};
  }
  return wider;
}

}  // namespace

HeaderSpelling::HeaderSpelling(const Scene& scene, std::string place) : place_(std::move(place)) {
  for (const Tree& tree : scene.trees) {
    for (const Link& link : tree.links) names_.push_back(owner_of(tree, link));
  }
  for (const std::vector<Part>& parts : {parts_of(scene, &Tree::links), parts_of(scene, &Tree::joints)}) {
    for (const Part& part : parts) names_.insert(names_.end(), part.names.begin(), part.names.end());
  }
}

std::string HeaderSpelling::of_name(const std::string& word) const {
  const auto fits = [&](const std::string& name) { return name == word || matches_glob(word, name); };
  if (std::ranges::any_of(names_, fits)) return word;
  const std::string lowered = lower_case(word);
  Names alike;
  for (const std::string& name : names_) {
    if (lower_case(name) == lowered && !contains(alike, name)) alike.push_back(name);
  }
  if (alike.size() > 1) {
    refuse(place_, quote(word) + " could be either of the " + name_all("name", alike) + "; write it as the scene does");
  }
  if (!alike.empty()) return alike.front();
  const std::string pattern = in_any_case(word);
  return std::ranges::any_of(names_, [&](const std::string& name) { return matches_glob(pattern, name); }) ? pattern
                                                                                                           : word;
}

Path HeaderSpelling::of_path(Path path) const {
  bool is_name = false;
  for (std::string& word : path) {
    word = is_name ? of_name(word) : lower_case(word);
    is_name = !is_name && contains({"robots", "objects", "links", "joints"}, word);
  }
  return path;
}

}  // namespace droves::scene
