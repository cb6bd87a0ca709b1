#pragma once

#include "model/shapes.hpp"

namespace droves::model {

/// Lists the pairs of shapes that may collide, and measures the trees' footprints. Both look at the starting pose, so
/// the rest of the model must be complete.
template <class Real>
void add_pairs(const scene::Scene& scene, const Geoms& geoms, FlatModel<Real>& flat);

}  // namespace droves::model
