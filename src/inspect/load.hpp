#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "droves/config.hpp"
#include "droves/inspect.hpp"
#include "formats/robot_file.hpp"

namespace droves::inspection {

struct Loaded {
  Config config;
  std::vector<std::string> warnings;  ///< the config's, and those about what was done to make it load
  bool lacks_meshes = false;          ///< collision meshes could not be loaded, and were skipped
  std::vector<std::string> links{};   ///< the entries that it was given under `links`
};

bool is_config_file(const std::filesystem::path& file);

/// A model that comes without a config.
scene::RobotFile robot_file(const std::filesystem::path& file, const ModelOptions& options);
/// The keys that name it and say how to read it, each as `key: value`. `path` is the file's, as YAML.
std::vector<std::string> file_keys(const std::filesystem::path& file, const std::string& path,
                                   const ModelOptions& options, const std::optional<std::filesystem::path>& folder);
/// That give a config's robots the options.
std::vector<std::string> overrides_for(const ModelOptions& options);

/// The robot alone on the ground, or the whole scene of an MJCF. If the options leave it open and nothing else is
/// wrong, meshes that cannot be loaded are skipped, and a base that cannot float is fixed.
Loaded load_robot(const std::filesystem::path& model, const ModelOptions& options,
                  const std::vector<std::string>& links = {});
/// A config file, with the same leniency towards meshes.
Loaded load_config(const std::filesystem::path& file, const ModelOptions& options);

}  // namespace droves::inspection
