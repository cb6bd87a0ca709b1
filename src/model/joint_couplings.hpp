#pragma once

#include "model/flat_model.hpp"
#include "scene/scene.hpp"

namespace droves::model {

/// Fills `joint_couplings`, from the nominal masses and shapes. It comes after the pairs.
template <class Real>
void add_joint_couplings(const scene::Scene& scene, FlatModel<Real>& flat);

}  // namespace droves::model
