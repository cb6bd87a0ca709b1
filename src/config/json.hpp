#pragma once

#include <string>

#include "config/value.hpp"

namespace droves::scene {

/// Unquoted numbers and flags become those of JSON. A list of which overrides have set parts by name becomes a map of
/// those parts, with the list itself under `list`.
std::string json_of(const Value& value);

}  // namespace droves::scene
