#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "droves/error.hpp"

// First steps with a new robot: see how it loads, and get a config for it. A refused model throws InputError.
namespace droves {

/// The config keys of the same names, for a URDF that comes without a config. They override those of a config.
struct ModelOptions {
  std::optional<std::string> base{};    ///< `floating` or `fixed`
  std::optional<std::string> meshes{};  ///< `hull` or `skip`; unset: skipped with a warning if they cannot be loaded
  std::map<std::string, std::filesystem::path> packages{};  ///< relative to the working folder
};

enum class ReportFormat { text, json };

/// Trees, masses, joints, shapes and warnings of a URDF, or of a config (`.yaml`, `.yml` or `.json`).
std::string inspect(const std::filesystem::path& file, ReportFormat format, const ModelOptions& options = {});

struct StarterConfig {
  std::string text;  ///< commented YAML
  std::vector<std::string> warnings;
};

/// A config in which the robot holds itself up and moves under random targets. Its paths suit a file in `folder`, and
/// are absolute without one.
StarterConfig starter_config(const std::filesystem::path& urdf, const std::optional<std::filesystem::path>& folder,
                             const ModelOptions& options = {});

}  // namespace droves
