#include "droves/appearance.hpp"

#include <algorithm>
#include <cmath>

#include "appearance/robot_meshes.hpp"
#include "appearance/terrain_meshes.hpp"
#include "scene/scene.hpp"

namespace droves {
namespace {

using appearance::Colour;
using scene::Field;

constexpr Colour collision_colour{0.10F, 0.75F, 0.45F, 0.45F};
/// Translucent, since a bin's walls would hide what is in it.
constexpr Colour fixed_object_colour{0.55F, 0.58F, 0.62F, 0.4F};
constexpr std::array object_colours{Colour{0.20F, 0.50F, 0.80F, 1}, Colour{0.30F, 0.66F, 0.42F, 1},
                                    Colour{0.90F, 0.76F, 0.25F, 1}, Colour{0.58F, 0.42F, 0.76F, 1},
                                    Colour{0.22F, 0.68F, 0.72F, 1}, Colour{0.86F, 0.50F, 0.62F, 1},
                                    Colour{0.62F, 0.46F, 0.32F, 1}};

bool shapes_tree(const scene::Draw& draw, int tree) {
  const Field field = draw.quantity.field;
  return draw.quantity.tree == tree && (field == Field::size || field == Field::scale || field == Field::variant);
}

/// A link's shapes as one world has them.
struct DrawnShapes {
  std::vector<scene::Shape> shapes;
  double scale = 1;
};

DrawnShapes drawn_shapes(const scene::Scene& scene, scene::LinkIndex index, std::span<const double> samples) {
  if (!samples.empty() && samples.size() != scene.draws.size()) {
    throw InputError("samples has " + std::to_string(samples.size()) + " numbers, expected " +
                     std::to_string(scene.draws.size()));
  }
  const scene::Tree& tree = scene.trees[index.tree];
  DrawnShapes drawn{tree.links[index.link].shapes, tree.scale};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const scene::Draw& draw = scene.draws[i];
    if (!shapes_tree(draw, index.tree)) continue;
    if (!std::isfinite(samples[i])) throw InputError("the sample " + draw.name + " is not finite");
    if (draw.quantity.field == Field::scale) {
      drawn.scale = samples[i];
    } else if (draw.quantity.field == Field::size) {
      drawn.shapes.front().size[draw.quantity.part] = samples[i];
    } else {
      const auto last = static_cast<double>(tree.variants.size() - 1);
      drawn.shapes = tree.variants[static_cast<std::size_t>(std::clamp(samples[i], 0.0, last))].shapes;
    }
  }
  return drawn;
}

}  // namespace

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
  Config config;
  std::vector<scene::LinkIndex> links{};
  std::vector<std::vector<Mesh>> robot_links{};  ///< for each link; empty for an object
  std::map<const scene::Hull*, Mesh> hulled{};   ///< the meshes behind the hulls of objects, without their scale
  Warnings warnings{};

  [[nodiscard]] scene::LinkIndex find(int link) const {
    if (link >= 0 && link < std::ssize(links)) return links[link];
    throw InputError("link is " + std::to_string(link) + ", expected 0 to " + std::to_string(links.size() - 1));
  }

  void read_hulled(const scene::Link& object, appearance::Surfaces& surfaces) {
    for (const scene::Shape& shape : object.shapes) {
      if (!shape.hull) continue;
      try {
        hulled.try_emplace(shape.hull.get(), surfaces.of(shape.hull->file, shape.hull->file));
      } catch (const InputError& error) {
        warn(warnings, error.what(), "its hull is drawn instead");
      }
    }
  }
};

Appearance::Appearance(const Config& config) {
  Parts parts{config};
  appearance::Surfaces surfaces;
  for (int t = 0; t < std::ssize(config.scene().trees); ++t) {
    const scene::Tree& tree = config.scene().trees[t];
    std::vector<std::vector<Mesh>> meshes(tree.links.size());
    if (tree.is_object && !tree.is_from_mjcf) {
      parts.read_hulled(tree.links.front(), surfaces);
      for (const scene::Link& variant : tree.variants) parts.read_hulled(variant, surfaces);
    } else {
      meshes = appearance::robot_meshes(tree, surfaces, parts.warnings);
    }
    for (int l = 0; l < std::ssize(tree.links); ++l) {
      if (tree.links[l].hidden) continue;
      parts.links.push_back({t, l});
      parts.robot_links.push_back(std::move(meshes[l]));
    }
  }
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

std::vector<Mesh> Appearance::visual_meshes(int link, std::span<const double> samples) const {
  const scene::Scene& scene = parts_->config.scene();
  const scene::LinkIndex index = parts_->find(link);
  const auto [shapes, scale] = drawn_shapes(scene, index, samples);
  const scene::Tree& tree = scene.trees[index.tree];
  if (!tree.is_object || tree.is_from_mjcf) {
    std::vector<Mesh> meshes;
    for (const Mesh& mesh : parts_->robot_links[link])
      appearance::add_surface(mesh, Eigen::Affine3d(Eigen::Scaling(scale)), mesh.colour, meshes);
    return meshes;
  }

  const Colour colour = tree.floating ? object_colours[index.tree % object_colours.size()] : fixed_object_colour;
  std::vector<Mesh> meshes;
  for (const scene::Shape& shape : shapes) {
    const Eigen::Affine3d X_LS = Eigen::Scaling(scale) * shape.X_LS;
    if (const auto mesh = parts_->hulled.find(shape.hull.get()); mesh != parts_->hulled.end()) {
      if (shape.hull->part == 0)
        appearance::add_surface(mesh->second, X_LS * Eigen::Scaling(shape.hull->mesh_scale), colour, meshes);
    } else {
      appearance::add_surface(appearance::surface_of(shape), X_LS, colour, meshes);
    }
  }
  return meshes;
}

std::vector<Mesh> Appearance::collision_meshes(int link, std::span<const double> samples) const {
  const auto [shapes, scale] = drawn_shapes(parts_->config.scene(), parts_->find(link), samples);
  std::vector<Mesh> meshes;
  for (const scene::Shape& shape : shapes) {
    const Eigen::Affine3d X_LS = Eigen::Scaling(scale) * shape.X_LS;
    appearance::add_surface(appearance::surface_of(shape), X_LS, collision_colour, meshes);
  }
  return meshes;
}

std::vector<int> Appearance::shaping_samples(int link) const {
  const int tree = parts_->find(link).tree;
  const std::vector<scene::Draw>& draws = parts_->config.scene().draws;
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(draws); ++i) {
    if (shapes_tree(draws[i], tree)) indices.push_back(i);
  }
  return indices;
}

bool Appearance::has_plane() const {
  const scene::Scene& scene = parts_->config.scene();
  return scene.ground && !scene.terrain;
}

std::vector<Mesh> Appearance::terrain_meshes() const {
  const auto& terrain = parts_->config.scene().terrain;
  return terrain ? appearance::meshes_of(*terrain) : std::vector<Mesh>();
}

const std::vector<std::string>& Appearance::warnings() const { return parts_->warnings; }

}  // namespace droves
