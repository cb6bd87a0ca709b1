#include "study/format_1.hpp"

#include "config/path.hpp"
#include "config/value.hpp"
#include "scene/scene.hpp"

namespace droves::study {

std::vector<std::string> format_1_defaults(const Config& config, std::int64_t world) {
  const scene::Scene& scene = config.scene();
  std::vector<std::string> overrides{format_1_meshes};
  for (const scene::Tree& tree : scene.trees) {
    if (tree.is_object || tree.given_self_collision) continue;
    overrides.push_back(scene::extend_path("robots", tree.name) + ".self_collision=false");
  }

  const scene::Value* solver = scene.config->find("solver");
  const scene::Value* type = solver != nullptr ? solver->find("type") : nullptr;
  if (type == nullptr) overrides.emplace_back("solver.type=pgs");
  if (solver == nullptr || solver->find("iterations") == nullptr) {
    overrides.emplace_back(type != nullptr && type->text == "admm" ? "solver.iterations=40" : "solver.iterations=8");
  }
  if (scene.config->find("measure_every") == nullptr)
    overrides.push_back("measure_every=" + std::to_string(scene.study.task.settings.steps_per_action));
  if (const std::int64_t tiles = scene.terrain ? std::ssize(scene.terrain->starts) : 0; tiles > 1)
    overrides.push_back("randomize.terrain.tile={choice: [" + std::to_string(world % tiles) + "]}");
  return overrides;
}

}  // namespace droves::study
