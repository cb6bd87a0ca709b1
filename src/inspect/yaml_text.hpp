#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "droves/inspect.hpp"

// Values as a config spells them.
namespace droves::inspection {

/// In double quotes, so that no name is taken for a number, a flag or YAML's own syntax.
std::string yaml_string(std::string_view text);
/// With three significant digits, and in a form that every YAML reader takes for a number.
std::string yaml_number(double value);
/// The way to `path` from a config in `folder`; absolute without a folder, or if the two are far apart.
std::string yaml_path(const std::filesystem::path& path, const std::optional<std::filesystem::path>& folder);
/// The value of the key `packages`.
std::string yaml_packages(const ModelOptions& options, const std::optional<std::filesystem::path>& folder);

}  // namespace droves::inspection
