#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

// Finding ROS packages without ROS.
namespace droves::scene {

using Paths = std::vector<std::filesystem::path>;

/// What a config says about packages.
struct Packages {
  std::map<std::string, std::filesystem::path> by_name;
  Paths to_search;
};

/// `folder` and all above it, nearest first; then those of its real place, if a symbolic link leads there.
Paths ancestors_of(const std::filesystem::path& folder);

/// The folders that may be the package `name`, for a file in `folder`; likeliest first, and not all exist.
Paths places_of_package(const std::string& name, const std::filesystem::path& folder, const Packages& packages);

}  // namespace droves::scene
