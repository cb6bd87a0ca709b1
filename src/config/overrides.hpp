#pragma once

#include <functional>
#include <string>

#include "config/path.hpp"
#include "config/value.hpp"
#include "scene/scene.hpp"

namespace droves::scene {

/// One `--set KEY=VALUE`.
struct Override {
  Path path;
  Value value;  ///< its place is the argument
};

Override parse_override(const std::string& argument);

/// The name of an entry of `robots` or `objects` that has no `name` key.
using DefaultName = std::function<std::string(const Value& entry)>;

/// Edits the config before it is read, so that an override is checked exactly as the file is.
void apply_override(const Override& change, Value& config, const DefaultName& default_name);

/// Warns if the override sets a number that a draw then replaces.
void warn_if_drawn_over(const Override& change, Scene& scene);

}  // namespace droves::scene
