#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/value.hpp"
#include "formats/mesh/library.hpp"
#include "formats/mesh/locate.hpp"
#include "robot/description.hpp"

namespace droves::scene {

/// What the robots and objects of one config share.
struct Assets {
  std::filesystem::path folder;  ///< where the config's relative paths start
  Packages packages{};
  MeshLibrary meshes{};
  std::string mesh_choice = "auto";  ///< the top-level `meshes`
  Names undecided{};                 ///< the robots whose meshes are hulls only until it is known what they can touch
};

/// From the top-level keys.
Assets read_assets(const Value& config, const std::filesystem::path& folder);
/// What an entry's `meshes`, or else the config's, asks for; `automatic` if it leaves that open.
MeshUse mesh_use_of(const Value& entry, MeshUse automatic, const Assets& assets);

/// The packages known so far, with those under the `packages` key of `owner` put first.
Packages read_packages(const Value& owner, const Assets& assets);

/// The keys that give a shape: one for each kind, and `scale`.
Names shape_keys();
/// The one shape among the keys of `entry`, at the origin. A mesh takes the entry's `scale`.
ShapeSource read_shape(const Value& entry);
/// Refuses a `scale` in an entry of `shapes` or `variants` that is no mesh.
void check_only_meshes_scale(const Value& entry);
/// A link's `shapes`, each with its pose.
ShapeSources read_shape_list(const Value& list, Warnings& warnings);

/// The `position` and `orientation` among the keys of `entry`.
Eigen::Isometry3d read_pose(const Value& entry, Warnings& warnings);
/// The vector under `key`; zero if there is none.
Eigen::Vector3d read_point(const Value& entry, std::string_view key);

/// Opens the meshes among the sources. `owner` names the link or object in messages.
std::vector<Shape> load_shapes(const ShapeSources& sources, const std::string& owner, MeshUse use, MeshLocator& locator,
                               MeshLibrary& meshes, Warnings& warnings);

}  // namespace droves::scene
