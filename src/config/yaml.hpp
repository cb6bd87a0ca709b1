#pragma once

#include <string>

#include "config/value.hpp"

namespace droves::scene {

/// Whether places name a line. That helps in a file, but not in an argument.
enum class Lines { named, unnamed };

/// One YAML document, with aliases and merge keys resolved and repeated keys refused.
Value parse_yaml(const std::string& text, const std::string& source, Lines lines);

/// Text that `parse_yaml` reads as the same value.
std::string yaml_text(const Value& value);
/// A scalar that holds any bytes, such as a path that is not UTF-8.
std::string yaml_binary(const std::string& bytes);

}  // namespace droves::scene
