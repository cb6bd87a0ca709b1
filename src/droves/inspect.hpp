#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "droves/error.hpp"

// First steps with a new robot: see how it loads, and get a config for it. A refused model throws InputError.
namespace droves {

/// The config keys of the same names, for a model that comes without a config. They override those of a config.
struct ModelOptions {
  std::optional<std::string> base{};  ///< `floating` or `fixed`
  std::optional<std::string>
      meshes{};  ///< `auto`, `hull`, `parts` or `skip`; unset: skipped with a warning if they cannot be loaded
  std::map<std::string, std::filesystem::path> packages{};  ///< relative to the working folder
  std::map<std::string, std::string> arguments{};           ///< of a xacro file
  std::vector<std::string> without{};                       ///< features of an MJCF
};

enum class ReportFormat { text, json };

/// Trees, masses, joints, shapes and warnings of a URDF, xacro or MJCF file, or of a config (`.yaml`, `.yml` or
/// `.json`).
std::string inspect(const std::filesystem::path& file, ReportFormat format, const ModelOptions& options = {});

struct StarterConfig {
  std::string text;  ///< commented YAML
  std::vector<std::string> warnings;
};

/// A config in which the robot holds itself up and moves under random targets. Its paths suit a file in `folder`, and
/// are absolute without one.
StarterConfig starter_config(const std::filesystem::path& model, const std::optional<std::filesystem::path>& folder,
                             const ModelOptions& options = {});

/// Writes `config.yaml` into the folder `out`, with files beside it that load without Python. `file` is a config, or a
/// model for which it makes a first one. Returns the config's warnings.
std::vector<std::string> convert(const std::filesystem::path& file, const std::filesystem::path& out,
                                 bool overwrite = false, const ModelOptions& options = {});

}  // namespace droves
