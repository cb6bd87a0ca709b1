#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/value.hpp"
#include "scene/scene.hpp"

// The config that a result folder keeps, and the two keys with which it loads from there.
namespace droves::scene {

/// Takes out the key `folder`, and returns where the config's paths start.
std::filesystem::path take_folder(Value& config, const std::filesystem::path& own_folder);
/// Takes out the key `set`, and returns its overrides and then the given ones.
std::vector<std::string> take_overrides(Value& config, const std::vector<std::string>& given);

/// YAML that gives `scene`, as `config` did with these overrides. It has no `folder`.
std::string resolved_text(Value config, const std::vector<std::string>& overrides, const std::filesystem::path& folder,
                          const Scene& scene);
/// The line that lets such a text load from anywhere.
std::string folder_line(const std::filesystem::path& folder);

}  // namespace droves::scene
