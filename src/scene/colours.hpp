#pragma once

#include <array>

#include "kernels/camera/tables.hpp"
#include "scene/scene.hpp"

namespace droves::scene {

/// Of what has no colour from a file or from the config.
Eigen::Vector3d usual_colour(const Scene& scene, int tree);

/// A quantity as it follows a world's samples.
kernels::Varying<double> varying(const Scene& scene, const Quantity& quantity);
/// The colour of a part of a link, whose file gives it `own`. A draw that adds or scales does so to each part's own.
std::array<kernels::Varying<double>, 3> colour_of(const Scene& scene, LinkIndex link, const Eigen::Vector3d& own);

}  // namespace droves::scene
