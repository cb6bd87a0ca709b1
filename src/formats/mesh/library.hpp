#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "base/messages.hpp"
#include "formats/mesh/polytope.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// The meshes of one scene. A file is read once, and hulled and warned of once for each scale.
class MeshLibrary {
 public:
  /// Messages start with `subject`.
  std::shared_ptr<const Hull> hull(const std::filesystem::path& file, const Eigen::Vector3d& scale,
                                   const std::string& subject, Warnings& warnings);
  /// Warns, once for a file, if a hull that came from here with this `scale` fills a large cavity of its mesh.
  void warn_of_cavity(const Hull& hull, const Eigen::Vector3d& scale, const std::string& subject, Warnings& warnings);

 private:
  struct Entry {
    Points corners;   ///< of its triangles
    Points vertices;  ///< the distinct ones
    std::map<std::array<double, 3>, std::shared_ptr<const Hull>> hulls;
    bool is_searched_for_cavity = false;
  };

  Entry& entry_of(const std::filesystem::path& file);

  std::map<std::filesystem::path, Entry> entries_;
};

}  // namespace droves::scene
