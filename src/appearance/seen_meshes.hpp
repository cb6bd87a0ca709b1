#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "droves/appearance.hpp"
#include "scene/looks.hpp"

namespace droves::appearance {

/// Makes meshes ready for rays, and those with the same triangles only once.
class SeenMeshes {
 public:
  using Seen = std::shared_ptr<const scene::SeenMesh>;

  /// One for each, made on all cores. It is null for a mesh that has no area, or is nearly transparent.
  std::vector<Seen> of(const std::vector<Mesh>& meshes);

 private:
  std::map<std::uint64_t, Seen> by_hash_;
};

}  // namespace droves::appearance
