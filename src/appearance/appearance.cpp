#include "droves/appearance.hpp"

#include <algorithm>
#include <cmath>

#include "appearance/scene_meshes.hpp"
#include "appearance/terrain_meshes.hpp"

namespace droves {

std::vector<BodyInfo> bodies(const Config& config) {
  std::vector<BodyInfo> result;
  int next_link = 0;
  for (const scene::Tree& tree : config.scene().trees) {
    BodyInfo body{.name = tree.name, .first_link = next_link, .is_object = tree.is_object, .floating = tree.floating};
    for (const scene::Link& link : tree.links) {
      body.links += link.hidden ? 0 : 1;
      body.mass += link.mass * (tree.mass_from_size ? std::pow(tree.scale, 3) : 1);
    }
    next_link += body.links;
    result.push_back(body);
  }
  return result;
}

struct Appearance::Parts {
  explicit Parts(Config given)
      : config(std::move(given)),
        links(appearance::listed_links(config.scene())),
        meshes(config.scene(), /*visuals=*/true) {}

  Config config;
  std::vector<scene::LinkIndex> links;
  appearance::SceneMeshes meshes;

  [[nodiscard]] scene::LinkIndex find(int link) const {
    if (link >= 0 && link < std::ssize(links)) return links[link];
    throw InputError("link is " + std::to_string(link) + ", expected 0 to " + std::to_string(links.size() - 1));
  }
};

Appearance::Appearance(const Config& config) : parts_(std::make_shared<const Parts>(config)) {}

std::vector<Mesh> Appearance::visual_meshes(int link, std::span<const double> samples) const {
  return parts_->meshes.of(parts_->find(link), samples);
}

std::vector<Mesh> Appearance::collision_meshes(int link, std::span<const double> samples) const {
  constexpr appearance::Colour colour{0.10F, 0.75F, 0.45F, 0.45F};
  const auto [shapes, scale] = appearance::drawn_shapes(parts_->config.scene(), parts_->find(link), samples);
  std::vector<Mesh> meshes;
  for (const scene::Shape& shape : shapes)
    appearance::add_surface(appearance::surface_of(shape), Eigen::Scaling(scale) * shape.X_LS, colour, meshes);
  return meshes;
}

std::vector<int> Appearance::shaping_samples(int link) const {
  return appearance::shaping_samples(parts_->config.scene(), parts_->find(link));
}

bool Appearance::has_plane() const {
  const scene::Scene& scene = parts_->config.scene();
  return scene.ground && !scene.terrain;
}

std::vector<Mesh> Appearance::terrain_meshes() const {
  const auto& terrain = parts_->config.scene().terrain;
  return terrain ? appearance::meshes_of(*terrain) : std::vector<Mesh>();
}

const std::vector<std::string>& Appearance::warnings() const { return parts_->meshes.warnings; }

}  // namespace droves
