#pragma once

#include <filesystem>
#include <string>

#include "scene/config/shapes.hpp"
#include "scene/config/value.hpp"
#include "scene/scene.hpp"

// The readers of a config's parts, in the order in which they run.
namespace droves::scene {

/// Everything but `packages`, `robots`, `objects` and `randomize`.
void read_settings(const Value& config, Scene& scene);

/// Appends one entry of `robots`. It `can_touch` something if the scene has a ground, or more than this robot.
void read_robot(const Value& entry, bool can_touch, Assets& assets, Scene& scene);
/// Applies an entry's `joints` to the newest robot.
void read_joints(const Value& entry, Scene& scene);
/// Applies an entry's `links`, surface and shape options to the newest robot, whose URDF gave its links these `shapes`.
void read_links(const Value& entry, std::vector<ShapeSources> shapes, bool can_touch, Assets& assets, Scene& scene);
/// The name that an entry of `robots` takes from its URDF; empty if it has no URDF.
std::string default_robot_name(const Value& entry, const std::filesystem::path& folder);

/// Appends one entry of `objects`.
void read_object(const Value& entry, Assets& assets, Scene& scene);

/// Fills in the draws of an otherwise finished scene.
void read_randomize(const Value& randomize, Scene& scene);

}  // namespace droves::scene
