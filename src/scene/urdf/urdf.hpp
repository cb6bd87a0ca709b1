#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "scene/text/messages.hpp"
#include "scene/tree.hpp"

namespace droves::scene {

/// What becomes of the collision shapes that have no ShapeKind.
struct ShapeOptions {
  bool skip_meshes = false;
  bool cylinders_as_capsules = false;
};

/// A collision shape that the options gave no way to load.
struct UnsupportedShape {
  bool is_mesh = false;  ///< or else a cylinder
  std::string link;
  int line = 0;
};

struct Urdf {
  /// Floating unless the root link is `world`. Its inertias are not checked yet, as a config may replace them.
  Tree tree;
  /// The file's root link held only a floating joint. The tree starts at that joint's child, posed by its origin.
  bool has_floating_joint = false;
  bool has_skipped_meshes = false;
  std::vector<UnsupportedShape> unsupported_shapes;
};

/// `place` is where the file was asked for, if anywhere.
Urdf load_urdf(const std::filesystem::path& file, ShapeOptions options, Warnings& warnings,
               std::string_view place = {});

}  // namespace droves::scene
