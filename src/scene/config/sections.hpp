#pragma once

#include <filesystem>
#include <string>

#include "scene/config/value.hpp"
#include "scene/scene.hpp"

// The readers of a config's parts, in the order in which they run.
namespace droves::scene {

/// Everything but `robots`, `objects` and `randomize`.
void read_settings(const Value& config, Scene& scene);

/// Appends one entry of `robots`. Unless it `can_touch` something, shapes that cannot be loaded are simply left out.
void read_robot(const Value& entry, const std::filesystem::path& folder, bool can_touch, Scene& scene);
/// The name that an entry of `robots` takes from its URDF; empty if it has no URDF.
std::string default_robot_name(const Value& entry, const std::filesystem::path& folder);

/// Appends one entry of `objects`.
void read_object(const Value& entry, Scene& scene);

/// Fills in the draws of an otherwise finished scene.
void read_randomize(const Value& randomize, Scene& scene);

}  // namespace droves::scene
