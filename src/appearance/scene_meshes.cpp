#include "appearance/scene_meshes.hpp"

#include <algorithm>
#include <cmath>

#include "appearance/robot_meshes.hpp"
#include "scene/colours.hpp"

namespace droves::appearance {
namespace {

using scene::Field;

/// Of a fixed object, since a bin's walls would hide what is in it.
constexpr float fixed_opacity = 0.4F;

bool shapes_tree(const scene::Draw& draw, int tree) {
  const Field field = draw.quantity.field;
  return draw.quantity.tree == tree && (field == Field::size || field == Field::scale || field == Field::variant);
}

bool is_of_config(const scene::Tree& tree) { return tree.is_object && !tree.is_from_mjcf; }

}  // namespace

DrawnShapes drawn_shapes(const scene::Scene& scene, scene::LinkIndex link, std::span<const double> samples) {
  if (!samples.empty() && samples.size() != scene.draws.size()) {
    throw InputError("samples has " + std::to_string(samples.size()) + " numbers, expected " +
                     std::to_string(scene.draws.size()));
  }
  const scene::Tree& tree = scene.trees[link.tree];
  DrawnShapes drawn{tree.links[link.link].shapes, tree.scale};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const scene::Draw& draw = scene.draws[i];
    if (!shapes_tree(draw, link.tree)) continue;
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

std::vector<int> shaping_samples(const scene::Scene& scene, scene::LinkIndex link) {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(scene.draws); ++i) {
    const auto [field, tree, item, part] = scene.draws[i].quantity;
    if (shapes_tree(scene.draws[i], link.tree) || (field == Field::color && scene::LinkIndex{tree, item} == link))
      indices.push_back(i);
  }
  return indices;
}

std::vector<scene::LinkIndex> listed_links(const scene::Scene& scene) {
  std::vector<scene::LinkIndex> links;
  for (int t = 0; t < std::ssize(scene.trees); ++t) {
    for (int l = 0; l < std::ssize(scene.trees[t].links); ++l) {
      if (!scene.trees[t].links[l].hidden) links.push_back({t, l});
    }
  }
  return links;
}

SceneMeshes::SceneMeshes(const scene::Scene& scene, bool visuals) : scene_(scene) {
  Surfaces surfaces;
  const auto read_hulled = [&](const scene::Link& object) {
    for (const scene::Shape& shape : object.shapes) {
      if (!shape.hull) continue;
      try {
        hulled_.try_emplace(shape.hull.get(), surfaces.of(shape.hull->file, shape.hull->file));
      } catch (const InputError& error) {
        surfaces.faults.emplace_back(error.what());
        warn(warnings, error.what(), "its hull is drawn instead");
      }
    }
  };
  for (const scene::Tree& tree : scene.trees) {
    std::vector<std::vector<Mesh>>& meshes = of_files_.emplace_back();
    if (!is_of_config(tree)) {
      meshes = visuals ? robot_meshes(tree, surfaces, warnings) : stand_ins(tree);
    } else if (visuals) {
      read_hulled(tree.links.front());
      std::ranges::for_each(tree.variants, read_hulled);
    }
  }
  if (!surfaces.faults.empty()) first_fault = surfaces.faults.front();
}

std::vector<Mesh> SceneMeshes::of(scene::LinkIndex link, const DrawnShapes& drawn) const {
  const scene::Tree& tree = scene_.trees[link.tree];
  std::vector<Mesh> meshes;
  if (!is_of_config(tree)) {
    for (const Mesh& mesh : of_files_[link.tree][link.link])
      add_surface(mesh, Eigen::Affine3d(Eigen::Scaling(drawn.scale)), mesh.colour, meshes);
    return meshes;
  }

  const Eigen::Vector3f usual = usual_colour(scene_, link.tree).cast<float>();
  const Colour colour{usual.x(), usual.y(), usual.z(), tree.floating ? 1 : fixed_opacity};
  for (const scene::Shape& shape : drawn.shapes) {
    const Eigen::Affine3d X_LS = Eigen::Scaling(drawn.scale) * shape.X_LS;
    if (const auto mesh = hulled_.find(shape.hull.get()); mesh != hulled_.end()) {
      if (shape.hull->part == 0)
        add_surface(mesh->second, X_LS * Eigen::Scaling(shape.hull->mesh_scale), colour, meshes);
    } else {
      add_surface(surface_of(shape), X_LS, colour, meshes);
    }
  }
  return meshes;
}

std::vector<Mesh> SceneMeshes::of(scene::LinkIndex link, std::span<const double> samples) const {
  std::vector<Mesh> meshes = of(link, drawn_shapes(scene_, link, samples));
  for (Mesh& mesh : meshes) {
    const auto channels = colour_of(scene_, link, Eigen::Vector3f::Map(mesh.colour.data()).cast<double>());
    for (std::size_t part = 0; part < channels.size(); ++part) {
      const kernels::Varying<double>& channel = channels.at(part);
      const bool is_nominal = samples.empty() && channel.sample != kernels::none;
      const double level = is_nominal
                               ? scene_.trees[link.tree].links[link.link].color.at(part).value_or(mesh.colour.at(part))
                               : channel.of(samples.data());
      mesh.colour.at(part) = static_cast<float>(std::clamp(level, 0.0, 1.0));
    }
  }
  return meshes;
}

}  // namespace droves::appearance
