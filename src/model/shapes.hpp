#pragma once

#include "model/flat_model.hpp"
#include "scene/scene.hpp"

namespace droves::model {

/// The body that a link is part of, and where it sits there.
struct Weld {
  int body;
  Eigen::Isometry3d X_BL;
};

/// (shapes)
using Geoms = std::vector<std::optional<scene::Geom>>;

/// Adds the shapes with their hulls and meshes, given a weld for each link of the scene.
template <class Real>
Geoms add_shapes(const scene::Scene& scene, const std::vector<Weld>& welds, FlatModel<Real>& flat);

}  // namespace droves::model
