#include "formats/mesh/packages.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <cstdlib>

#include "base/names.hpp"

namespace droves::scene {
namespace {

namespace fs = std::filesystem;

/// Keeps a search short even if it starts in a home folder.
constexpr std::size_t most_folders_searched = 5000;

void add_once(Paths& paths, const fs::path& path) {
  if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(path);
}

/// The name in a folder's package.xml; empty if there is none.
std::string declared_name(const fs::path& folder) {
  const fs::path file = folder / "package.xml";
  std::error_code ignored;
  tinyxml2::XMLDocument document;
  if (!fs::is_regular_file(file, ignored) || document.LoadFile(file.c_str()) != tinyxml2::XML_SUCCESS) return "";
  const auto* name = tinyxml2::XMLHandle(document).FirstChildElement("package").FirstChildElement("name").ToElement();
  const auto words = split_at_spaces(name != nullptr && name->GetText() != nullptr ? name->GetText() : "");
  return words.empty() ? "" : std::string(words.front());
}

Paths subfolders_of(const fs::path& folder) {
  Paths found;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator(); at.increment(error)) {
    std::error_code ignored;
    if (at->is_directory(ignored) && !at->path().filename().string().starts_with('.')) found.push_back(at->path());
  }
  std::sort(found.begin(), found.end());
  return found;
}

/// Breadth first, and as in ROS not inside other packages.
void search_below(const fs::path& top, const std::string& name, int depth, Paths& places) {
  add_once(places, top / name);
  std::vector<std::pair<fs::path, int>> queue{{top, 0}};
  for (std::size_t i = 0; i < queue.size() && i < most_folders_searched; ++i) {
    const auto [folder, level] = queue[i];
    const std::string declared = declared_name(folder);
    if (declared == name || folder.filename() == name) add_once(places, folder);
    if (!declared.empty() || level == depth) continue;
    for (const fs::path& below : subfolders_of(folder)) queue.emplace_back(below, level + 1);
  }
}

Paths folders_in_variable(const char* variable) {
  const char* value = std::getenv(variable);
  Paths folders;
  for (std::string_view rest = value != nullptr ? value : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    if (!folder.empty()) folders.emplace_back(folder);
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
  }
  return folders;
}

void search_around(const fs::path& folder, const std::string& name, Paths& places) {
  const Paths ancestors = ancestors_of(folder);
  for (const fs::path& above : ancestors) {
    if (above.filename() == name || declared_name(above) == name) add_once(places, above);
  }
  for (const fs::path& above : ancestors) {
    add_once(places, above / name);
    // Beside a package, or anywhere in a workspace's sources, a package may be in a folder of another name.
    if (!declared_name(above).empty()) search_below(above.parent_path(), name, 1, places);
    if (above.filename() == "src") search_below(above, name, 3, places);
  }
}

}  // namespace

Paths ancestors_of(const fs::path& folder) {
  std::error_code ignored;
  const fs::path given = fs::absolute(folder / ".", ignored);
  Paths ancestors;
  for (fs::path at : {given.lexically_normal(), fs::weakly_canonical(given, ignored)}) {
    if (!at.has_filename()) at = at.parent_path();
    for (; at.has_relative_path(); at = at.parent_path()) add_once(ancestors, at);
    add_once(ancestors, at);
  }
  return ancestors;
}

Paths places_of_package(const std::string& name, const fs::path& folder, const Packages& packages) {
  if (const auto named = packages.by_name.find(name); named != packages.by_name.end()) return {named->second};
  constexpr int depth = 6;
  Paths places;
  for (const fs::path& top : packages.to_search) search_below(top, name, depth, places);
  search_around(folder, name, places);
  for (const fs::path& top : folders_in_variable("ROS_PACKAGE_PATH")) search_below(top, name, depth, places);
  for (const fs::path& prefix : folders_in_variable("AMENT_PREFIX_PATH")) add_once(places, prefix / "share" / name);
  return places;
}

}  // namespace droves::scene
