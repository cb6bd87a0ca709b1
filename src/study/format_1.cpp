#include "study/format_1.hpp"

#include "config/path.hpp"
#include "config/value.hpp"
#include "scene/scene.hpp"

namespace droves::study {

std::vector<std::string> format_1_defaults(const Config& config) {
  const scene::Scene& scene = config.scene();
  std::vector<std::string> overrides;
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
  return overrides;
}

}  // namespace droves::study
