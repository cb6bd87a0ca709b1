#pragma once

#include <map>
#include <span>
#include <vector>

#include "appearance/triangles.hpp"
#include "base/messages.hpp"
#include "scene/scene.hpp"

namespace droves::appearance {

/// A link's shapes as one world has them.
struct DrawnShapes {
  std::vector<scene::Shape> shapes;
  double scale = 1;
};

/// `samples` is one world's row, or empty for the nominal values.
DrawnShapes drawn_shapes(const scene::Scene& scene, scene::LinkIndex link, std::span<const double> samples);
/// The samples on which a link's meshes depend: an object's size, scale and variant, and the link's colour.
std::vector<int> shaping_samples(const scene::Scene& scene, scene::LinkIndex link);
/// The links that users see, in their order.
std::vector<scene::LinkIndex> listed_links(const scene::Scene& scene);

/// What each link of a scene is drawn as. The scene must outlive it.
class SceneMeshes {
 public:
  /// Without `visuals` it opens no file, and draws the collision shapes.
  SceneMeshes(const scene::Scene& scene, bool visuals);

  /// In the link's frame, with the colours of the files.
  [[nodiscard]] std::vector<Mesh> of(scene::LinkIndex link, const DrawnShapes& drawn) const;
  /// The same for one world, with its colours.
  [[nodiscard]] std::vector<Mesh> of(scene::LinkIndex link, std::span<const double> samples) const;

  Warnings warnings;
  std::string first_fault;  ///< why some link is not drawn as its file has it; empty if all are

 private:
  const scene::Scene& scene_;
  std::vector<std::vector<std::vector<Mesh>>> of_files_;  ///< for each tree and link; empty for a config's object
  std::map<const scene::Hull*, Mesh> hulled_;  ///< the meshes behind the hulls of objects, without their scale
};

}  // namespace droves::appearance
