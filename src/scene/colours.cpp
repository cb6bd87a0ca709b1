#include "scene/colours.hpp"

#include "scene/properties.hpp"

namespace droves::scene {

Eigen::Vector3d usual_colour(const Scene& scene, int tree) {
  static const std::array<Eigen::Vector3d, 7> palette{{{0.20, 0.50, 0.80},
                                                       {0.30, 0.66, 0.42},
                                                       {0.90, 0.76, 0.25},
                                                       {0.58, 0.42, 0.76},
                                                       {0.22, 0.68, 0.72},
                                                       {0.86, 0.50, 0.62},
                                                       {0.62, 0.46, 0.32}}};
  const Tree& own = scene.trees[tree];
  if (!own.is_object || own.is_from_mjcf) return {0.72, 0.74, 0.78};
  return own.floating ? palette.at(tree % palette.size()) : Eigen::Vector3d(0.55, 0.58, 0.62);
}

kernels::Varying<double> varying(const Scene& scene, const Quantity& quantity) {
  const auto draw = std::ranges::find(scene.draws, quantity, &Draw::quantity);
  if (draw == scene.draws.end()) return {nominal_value(scene, quantity)};
  return {0, 1, static_cast<int>(draw - scene.draws.begin())};
}

std::array<kernels::Varying<double>, 3> colour_of(const Scene& scene, LinkIndex link, const Eigen::Vector3d& own) {
  std::array<kernels::Varying<double>, 3> colour;
  for (int part = 0; part < 3; ++part) {
    const double given = scene.trees[link.tree].links[link.link].color.at(part).value_or(own[part]);
    kernels::Varying<double>& channel = colour.at(part) = varying(scene, {Field::color, link.tree, link.link, part});
    if (channel.sample == kernels::none) {
      channel.base = given;
    } else if (const Draw& draw = scene.draws[channel.sample]; draw.operation == Draw::Operation::add) {
      channel.base = given - draw.nominal;
    } else if (draw.operation == Draw::Operation::scale) {
      channel.factor = given / draw.nominal;
    }
  }
  return colour;
}

}  // namespace droves::scene
