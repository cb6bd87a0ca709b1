#include "appearance/looks.hpp"

#include "appearance/robot_meshes.hpp"
#include "appearance/scene_meshes.hpp"
#include "appearance/seen_meshes.hpp"
#include "scene/colours.hpp"

namespace droves::appearance {
namespace {

Eigen::Vector3d rgb_of(const Colour& colour) { return Eigen::Vector3f::Map(colour.data()).cast<double>(); }

/// That of its first visual that has one. This opens no mesh.
std::optional<Colour> colour_in_file(const scene::Link& link, Surfaces& surfaces) {
  if (!link.visual_files) return std::nullopt;
  const std::map<std::string, scene::LinkVisuals>& visuals = surfaces.visuals_of(*link.visual_files);
  const auto own = visuals.find(link.name);
  if (own == visuals.end()) return std::nullopt;
  const auto coloured =
      std::ranges::find_if(own->second.visuals, [](const scene::Visual& at) { return at.colour.has_value(); });
  return coloured == own->second.visuals.end() ? std::nullopt : coloured->colour;
}

/// An object of the config without a mesh looks exactly as it collides, at whatever size is drawn.
bool looks_as_it_collides(const scene::Tree& tree) {
  const auto has_mesh = [](const scene::Link& link) {
    return std::ranges::any_of(link.shapes, [](const scene::Shape& shape) { return shape.hull != nullptr; });
  };
  return tree.is_object && !tree.is_from_mjcf && !has_mesh(tree.links.front()) &&
         std::ranges::none_of(tree.variants, has_mesh);
}

void add_visuals(const scene::Scene& scene, const std::string& camera, scene::Looks& looks) {
  const SceneMeshes source(scene, /*visuals=*/true);
  if (!source.first_fault.empty())
    refuse(scene.file, "the camera " + quote(camera) + " has `geometry: visual`, but " + source.first_fault);

  std::vector<Mesh> meshes;
  std::vector<std::pair<scene::LinkLooks*, int>> owners;  // with the variant
  auto next = looks.begin();
  for (int t = 0; t < std::ssize(scene.trees); ++t) {
    const scene::Tree& tree = scene.trees[t];
    for (int l = 0; l < std::ssize(tree.links); ++l, ++next) {
      next->shows_shapes = looks_as_it_collides(tree);
      if (next->shows_shapes || tree.links[l].hidden) continue;
      for (int variant = tree.variants.empty() ? -1 : 0; variant < std::ssize(tree.variants); ++variant) {
        const scene::Link& link = variant < 0 ? tree.links[l] : tree.variants[variant];
        std::ranges::move(source.of({t, l}, DrawnShapes{link.shapes}), std::back_inserter(meshes));
        owners.resize(meshes.size(), {&*next, variant});
      }
    }
  }
  const std::vector<SeenMeshes::Seen> seen = SeenMeshes().of(meshes);
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (seen[i]) owners[i].first->visuals.push_back({seen[i], rgb_of(meshes[i].colour), owners[i].second});
  }
}

}  // namespace

void read_looks(scene::Scene& scene) {
  if (std::ranges::none_of(scene.sensors, &scene::Sensor::is_camera)) return;
  const bool needs_colours = std::ranges::any_of(scene.sensors, [](const scene::Sensor& sensor) {
    return sensor.camera.output == scene::ImageKind::color && !sensor.camera.sees_visuals;
  });
  scene::Looks looks;
  Surfaces surfaces;
  for (int t = 0; t < std::ssize(scene.trees); ++t) {
    for (const scene::Link& link : scene.trees[t].links) {
      const std::optional<Colour> own = needs_colours ? colour_in_file(link, surfaces) : std::nullopt;
      looks.push_back({own ? rgb_of(*own) : usual_colour(scene, t)});
    }
  }
  const auto visual =
      std::ranges::find_if(scene.sensors, [](const scene::Sensor& sensor) { return sensor.camera.sees_visuals; });
  if (visual != scene.sensors.end()) add_visuals(scene, visual->name, looks);
  scene.looks = std::make_shared<const scene::Looks>(std::move(looks));
}

}  // namespace droves::appearance
