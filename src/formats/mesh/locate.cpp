#include "formats/mesh/locate.hpp"

#include <algorithm>
#include <charconv>

#include "base/names.hpp"

namespace droves::scene {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string percent_decoded(const std::string& text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    unsigned code = 0;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    result += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return result;
}

/// What Windows and macOS would open for `path`; empty unless there is exactly one such entry.
fs::path in_any_case(const fs::path& path) {
  std::error_code error;
  if (!path.has_relative_path() || fs::exists(path, error)) return path;
  const fs::path folder = path.has_parent_path() ? in_any_case(path.parent_path()) : ".";
  const std::string wanted = lower_case(path.filename().string());
  Paths matches;
  error.clear();
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator(); at.increment(error)) {
    if (lower_case(at->path().filename().string()) == wanted) matches.push_back(at->path());
  }
  return matches.size() == 1 ? matches.front() : fs::path();
}

}  // namespace

struct MeshLocator::Address {
  std::string package;  ///< empty for a plain path
  std::string path;

  Address(std::string text, const std::string& subject) {
    if (text.find("${") != std::string::npos || text.find("$(") != std::string::npos) {
      refuse(subject, "the path is a xacro expression; the robot's key `arguments: {}` expands its file");
    }
    std::replace(text.begin(), text.end(), '\\', '/');
    text.erase(0, text.find_first_not_of(" \t\n"));
    text.erase(text.find_last_not_of(" \t\n") + 1);
    const std::size_t mark = text.find("://");
    const std::string scheme = mark == std::string::npos ? "file" : lower_case(text.substr(0, mark));
    path = mark == std::string::npos ? text : text.substr(mark + 3);
    if (scheme == "file") return;
    if (scheme != "package" && scheme != "model") {
      refuse(subject, "nothing is downloaded; save the file, and give its path or its package:// address");
    }
    path.erase(0, path.find_first_not_of('/'));
    package = path.substr(0, path.find('/'));
    path.erase(0, path.find_first_not_of('/', package.size()));
  }
};

MeshLocator::MeshLocator(fs::path folder, Packages packages, std::string way_out)
    : folder_(std::move(folder)), packages_(std::move(packages)), way_out_(std::move(way_out)) {}

fs::path MeshLocator::locate(const std::string& address, const std::string& subject) {
  const Address parts(address, subject);
  const Paths tried = candidates(parts);
  if (const auto found = std::find_if(tried.begin(), tried.end(), is_file); found != tried.end()) return *found;
  for (const fs::path& candidate : tried) {
    fs::path found = in_any_case(candidate);
    if (!is_file(found)) continue;
    if (miscased_.empty()) first_miscased_subject_ = subject;
    if (!contains(miscased_, found.string())) miscased_.push_back(found.string());
    return found;
  }
  refuse_missing(parts, tried, subject);
}

void MeshLocator::report(Warnings& warnings) const {
  if (miscased_.empty()) return;
  const std::string others = std::to_string(miscased_.size() - 1);
  warn(warnings, first_miscased_subject_,
       "there is no such file, so " + quote(miscased_.front()) + " is read, whose name differs only in case" +
           (miscased_.size() > 1 ? "; likewise for " + others + " more" : ""));
}

Paths MeshLocator::candidates(const Address& address) {
  if (!package_places_.contains(address.package)) {
    package_places_[address.package] =
        address.package.empty() ? Paths{folder_} : places_of_package(address.package, folder_, packages_);
  }
  const std::string decoded = percent_decoded(address.path);
  Paths result;
  for (const fs::path& place : package_places_.at(address.package)) {
    result.push_back(place / address.path);
    if (decoded != address.path) result.push_back(place / decoded);
  }
  return result;
}

void MeshLocator::refuse_missing(const Address& address, const Paths& tried, const std::string& subject) const {
  Names places;
  for (const fs::path& path : tried) places.push_back("\"" + path.string() + "\"");
  std::string remedy = "correct the path";
  if (!address.package.empty()) {
    // A package whose folder was renamed is the usual cause, but too much of a guess to act on.
    const Paths above = ancestors_of(folder_);
    const auto likely =
        std::find_if(above.begin(), above.end(), [&](const fs::path& at) { return is_file(at / address.path); });
    remedy = "say where the package is with `packages: {" + address.package + ": " +
             (likely != above.end() ? likely->string() : "FOLDER") + "}` in the config or with ROS_PACKAGE_PATH";
  }
  refuse(subject, "there is no such file; looked for " + join(places) + "; " + remedy + way_out_);
}

}  // namespace droves::scene
