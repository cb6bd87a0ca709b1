#pragma once

#include "config/value.hpp"
#include "scene/scene.hpp"

// Compiles a config's task, and the conditions and metrics of its study, to the tables that the kernels read.
namespace droves::scene {

/// Comes before the rest of the task, as it can be drawn.
void read_push_scale(const Value& config, Scene& scene);
void read_task(const Value& config, Scene& scene);
void read_study(const Value& config, Scene& scene);

}  // namespace droves::scene
