#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "droves/config.hpp"
#include "droves/inspect.hpp"

namespace droves::inspection {

struct Loaded {
  Config config;
  std::vector<std::string> warnings;  ///< the config's, and those about what was done to make it load
  bool lacks_meshes = false;          ///< collision meshes could not be loaded, and were skipped
  std::vector<std::string> links{};   ///< the entries that it was given under `links`
};

bool is_config_file(const std::filesystem::path& file);

/// The robot alone on the ground. If the options leave it open and nothing else is wrong, meshes that cannot be loaded
/// are skipped, and a base that cannot float is fixed.
Loaded load_robot(const std::filesystem::path& urdf, const ModelOptions& options,
                  const std::vector<std::string>& links = {});
/// A config file, with the same leniency towards meshes.
Loaded load_config(const std::filesystem::path& file, const ModelOptions& options);

}  // namespace droves::inspection
