#pragma once

#include "config/value.hpp"
#include "scene/scene.hpp"

namespace droves::scene {

/// Beyond those of every sensor.
Names camera_keys();
/// Reads them into the scene's newest sensor.
void read_camera(const Value& entry, Scene& scene);

}  // namespace droves::scene
