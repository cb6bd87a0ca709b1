#pragma once

#include <vector>

#include "kernels/collision/convex.hpp"
#include "kernels/dynamics/kinematics.hpp"
#include "kernels/episode/derive.hpp"

// The nominal model's shapes in a pose of its joints.
namespace droves::model {

/// Each shape from the origin of its tree. `position(j)` is asked of the joints that follow no other.
template <class Real, class Position>
std::vector<kernels::Convex<Real>> solids_at(const kernels::Derivation<Real>& nominal, Position position) {
  const kernels::Model<Real>& model = nominal.model;
  std::vector<kernels::BodyMotion<Real>> bodies(model.bodies.size);
  for (int t = 0; t < model.trees.size; ++t) bodies[model.root_of(t)].pose = {nominal.placement(t).rotation, {}};
  for (int j = 0; j < model.joints; ++j) {
    const int follows = nominal.parameters.joints[j].mimic;
    const kernels::Mimic<Real> mimic =
        follows == kernels::none ? kernels::Mimic<Real>{j, j, 1, 0} : model.mimics[follows];
    bodies[j] = bodies[model.bodies[j].parent];
    kernels::cross_joint<Real>(model.frames[j], {mimic.multiplier * position(mimic.leader) + mimic.offset, 0},
                               bodies[j]);
  }
  std::vector<kernels::Convex<Real>> solids;
  for (int s = 0; s < model.shapes.size; ++s) {
    const kernels::ShapeGeometry<Real> geometry = nominal.geometry(s);
    solids.push_back(kernels::Convex<Real>::of(geometry, bodies[model.shapes[s].body].pose * geometry.X_BS));
  }
  return solids;
}

template <class Real>
std::vector<kernels::Convex<Real>> starting_solids(const kernels::Derivation<Real>& nominal) {
  return solids_at(nominal, [&](int j) { return nominal.start_of_joint(j).position; });
}

}  // namespace droves::model
