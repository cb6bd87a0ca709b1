#pragma once

#include "scene/scene.hpp"

namespace droves::appearance {

/// Reads what the scene's cameras need of the robots' files. Throws InputError if one asks for visuals that cannot be
/// read.
void read_looks(scene::Scene& scene);

}  // namespace droves::appearance
