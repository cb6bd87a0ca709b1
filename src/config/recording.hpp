#pragma once

#include "config/value.hpp"
#include "scene/fit.hpp"
#include "scene/scene.hpp"

namespace droves::scene {

/// The files that a `fit` section names, with each column matched to the scene.
std::vector<Fit::Recording> read_recordings(const Value& fit, const Scene& scene);

}  // namespace droves::scene
