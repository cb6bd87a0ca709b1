#include <cstdint>
#include <limits>

#include "base/messages.hpp"
#include "config/properties.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

constexpr int pgs_iterations = 8;
constexpr int admm_iterations = 40;

void check_version(const Value& version) {
  if (version.as_number(range::any) != 1) version.fail("is " + version.text + ", but this droves reads only version 1");
}

void read_batch(const Value& config, Scene& scene) {
  scene.worlds_origin = scene.file;
  if (const Value* worlds = config.find("worlds")) {
    scene.worlds = static_cast<std::int64_t>(worlds->as_whole_number(1, std::numeric_limits<std::int64_t>::max()));
    scene.worlds_origin = worlds->place;
  }
  if (const Value* seed = config.find("seed")) {
    scene.seed = seed->as_whole_number(0, std::numeric_limits<std::uint64_t>::max());
  }
  if (const Value* duration = config.find("duration")) scene.duration = duration->as_number(range::positive);
  if (const Value* timestep = config.find("timestep")) scene.timestep = timestep->as_number(range::positive);
}

void read_solver(const Value& solver, Scene& scene) {
  solver.allow_keys({"type", "iterations"});
  const Value* type = solver.find("type");
  const Value* iterations = solver.find("iterations");
  // A number of iterations alone asks for that many sweeps.
  std::string name = iterations == nullptr ? "auto" : "pgs";
  if (type != nullptr) name = type->as_choice({"auto", "pgs", "admm"});
  if (name == "auto") {
    if (iterations != nullptr) iterations->fail("is only for `pgs` and `admm`; `auto` iterates until a world settles");
    return;
  }
  scene.solver = name == "pgs" ? Solver::pgs : Solver::admm;
  scene.iterations = name == "pgs" ? pgs_iterations : admm_iterations;
  if (iterations != nullptr) scene.iterations = iterations->as_count();
}

void read_ground(const Value& ground, Scene& scene) {
  // A flag lets an override take the ground away, as it cannot remove a key.
  if (ground.kind == Value::Kind::scalar) {
    if (ground.as_flag()) scene.ground.emplace();
    return;
  }
  ground.allow_keys(names_of(properties_in({Section::ground})));
  scene.ground.emplace();
  read_properties(ground, properties_in({Section::ground}), scene);
}

void read_light(const Value& light, Scene& scene) {
  light.allow_keys(names_of(properties_in({Section::light})));
  read_properties(light, properties_in({Section::light}), scene);
  if (scene.light.direction.norm() < range::smallest)
    light.find("direction")->fail("is zero, expected a direction such as [0, 0, -1]");
}

FrictionCombine read_friction_combine(const Value& value) {
  const std::string& rule = value.as_choice({"min", "max", "average", "multiply"});
  if (rule == "min") return FrictionCombine::min;
  if (rule == "max") return FrictionCombine::max;
  return rule == "average" ? FrictionCombine::average : FrictionCombine::multiply;
}

}  // namespace

void read_settings(const Value& config, Scene& scene) {
  // The version comes first, since another version would have other keys.
  if (const Value* version = config.find("version")) check_version(*version);
  config.allow_keys({"version",    "worlds",        "seed",    "duration",         "timestep",  "gravity",
                     "solver",     "ground",        "terrain", "friction_combine", "packages",  "robots",
                     "objects",    "collisions",    "sensors", "control",          "randomize", "parameters",
                     "task",       "sampling",      "samples", "metrics",          "failure",   "success",
                     "early_stop", "measure_every", "record",  "correlations",     "meshes",    "convex_parts",
                     "train",      "light",         "fit"});
  read_batch(config, scene);
  read_properties(config, properties_in({Section::scene}), scene);
  if (const Value* solver = config.find("solver")) read_solver(*solver, scene);
  if (const Value* ground = config.find("ground")) read_ground(*ground, scene);
  if (const Value* light = config.find("light")) read_light(*light, scene);
  if (const Value* rule = config.find("friction_combine")) scene.friction_combine = read_friction_combine(*rule);
}

}  // namespace droves::scene
