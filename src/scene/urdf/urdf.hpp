#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "scene/shape_source.hpp"
#include "scene/text/messages.hpp"
#include "scene/tree.hpp"

namespace droves::scene {

struct Urdf {
  /// Floating unless the root link is `world`. It has no shapes, and its inertias are not checked yet, as a config may
  /// replace both.
  Tree tree;
  std::vector<ShapeSources> shapes;  ///< of each link
  /// The file's root link held only a floating joint. The tree starts at that joint's child, posed by its origin.
  bool has_floating_joint = false;
};

/// `place` is where the file was asked for, if anywhere.
Urdf load_urdf(const std::filesystem::path& file, Warnings& warnings, std::string_view place = {});

}  // namespace droves::scene
