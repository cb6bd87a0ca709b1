#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scene/config/value.hpp"
#include "scene/mesh/library.hpp"
#include "scene/mesh/locate.hpp"
#include "scene/shape_source.hpp"

namespace droves::scene {

/// What the robots and objects of one config share.
struct Assets {
  std::filesystem::path folder;  ///< where the config's relative paths start
  Packages packages{};
  MeshLibrary meshes{};
};

/// The packages known so far, with those under the `packages` key of `owner` put first.
Packages read_packages(const Value& owner, const Assets& assets);

/// The keys that give a shape: one for each kind, and `scale`.
Names shape_keys();
/// The one shape among the keys of `entry`, at the origin.
ShapeSource read_shape(const Value& entry);
/// A link's `shapes`, each with its pose.
ShapeSources read_shape_list(const Value& list, Warnings& warnings);

/// Opens the meshes among the sources. `owner` names the link or object in messages.
std::vector<Shape> load_shapes(const ShapeSources& sources, const std::string& owner, MeshLocator& locator,
                               MeshLibrary& meshes, Warnings& warnings);

}  // namespace droves::scene
