#include "droves/config.hpp"

#include <algorithm>
#include <utility>

#include "appearance/looks.hpp"
#include "base/file.hpp"
#include "base/load_log.hpp"
#include "base/messages.hpp"
#include "config/copies.hpp"
#include "config/json.hpp"
#include "config/overrides.hpp"
#include "config/sections.hpp"
#include "config/yaml.hpp"
#include "load/resolved.hpp"
#include "task/compile.hpp"

namespace droves {
namespace scene {
namespace {

/// An override moves its draw to the end, but a running simulator has them in their first order.
void restore_order(const Names& order, Scene& scene) {
  const auto place = [&](const Draw& draw) { return std::ranges::find(order, draw.name); };
  std::ranges::stable_sort(scene.draws, {}, place);
}

/// The sections that can be read again, into a scene that has all the others.
void read_changeable(Value config, Scene& scene) {
  const Names order = names_of(scene.draws);
  scene.draws.clear();
  scene.parameters.clear();
  scene.task.reset();
  add_variant_draws(scene);
  read_push_scale(config, scene);
  const Value* randomize = config.find("randomize");
  read_randomize(randomize != nullptr ? *randomize : Value{.place = scene.file}, scene);
  restore_order(order, scene);
  arrange_cases(config, scene);
  if (const Value* correlations = section(config, "correlations")) read_correlations(*correlations, scene);
  if (const Value* parameters = config.find("parameters")) read_parameters(*parameters, scene);
  add_mocap_parameters(scene);
  if (const Value* task = config.find("task")) read_task(*task, scene);
  read_study(config, scene);
  scene.config = std::make_shared<const Value>(std::move(config));
}

Scene change_scene(Scene scene, const std::vector<std::string>& overrides) {
  Value config = *scene.config;
  for (const std::string& argument : overrides) {
    const Override change = parse_override(argument);
    if (!contains({"task", "randomize"}, change.path.front())) {
      refuse(change.value.place, "only what is under `task` or `randomize` can change once the scene is loaded");
    }
    apply_override(change, config, {});
  }
  assign_paths(config);
  const Names drawn = names_of(scene.draws);
  read_changeable(std::move(config), scene);
  if (names_of(scene.draws) != drawn) {
    refuse(scene.file, "only the ranges under `randomize` can change once the scene is loaded, not what is drawn");
  }
  return scene;
}

Scene read_scene(Value config, const std::string& file, const std::filesystem::path& folder,
                 const std::vector<std::string>& overrides) {
  const DefaultName default_name = [&](const Value& entry) { return default_robot_name(entry, config, folder); };
  std::vector<Override> changes(overrides.size());
  std::transform(overrides.begin(), overrides.end(), changes.begin(), parse_override);
  for (const Override& change : changes) apply_override(change, config, default_name);
  expand_copies(config);
  assign_paths(config);

  Scene scene;
  scene.file = file;
  scene.folder = folder;
  read_settings(config, scene);
  if (const Value* terrain = config.find("terrain")) read_terrain(*terrain, folder, scene);
  read_trees(config, folder, scene);
  if (const Value* collisions = config.find("collisions")) read_collisions(*collisions, scene);
  if (const Value* sensors = config.find("sensors")) read_sensors(*sensors, scene);
  appearance::read_looks(scene);
  if (const Value* control = config.find("control")) read_control(*control, folder, scene);
  read_sampling(config, folder, scene);
  if (const Value* train = config.find("train")) check_training(*train);
  if (const Value* fit = section(config, "fit")) check_fit(*fit);
  read_changeable(std::move(config), scene);
  for (const Override& change : changes) warn_if_drawn_over(change, scene);
  return scene;
}

Scene load_scene(const std::string& text, const std::string& file, const std::filesystem::path& own_folder,
                 const std::vector<std::string>& given_overrides) {
  Value config = parse_yaml(text, file, Lines::named);
  const std::filesystem::path folder = take_folder(config, own_folder);
  const std::vector<std::string> overrides = take_overrides(config, given_overrides);
  Scene scene = read_scene(config, file, folder, overrides);
  if (LoadLog* log = LoadLog::current()) {
    log->config = resolved_text(std::move(config), overrides, folder, scene);
    log->folder = full_path(folder);
  }
  return scene;
}

}  // namespace
}  // namespace scene

Config::Config(scene::Scene scene) : scene_(std::make_shared<const scene::Scene>(std::move(scene))) {}

Config Config::from_file(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return Config(scene::load_scene(read_text_file(file), file.string(), file.parent_path(), overrides));
}

Config Config::from_text(const std::string& text, const std::filesystem::path& folder,
                         const std::vector<std::string>& overrides) {
  return Config(scene::load_scene(text, "<config>", folder, overrides));
}

Config Config::changed(const std::vector<std::string>& overrides) const {
  return Config(scene::change_scene(*scene_, overrides));
}

Config Config::as_study() const {
  scene::Scene study = *scene_;
  scene::add_tile_draw(study);
  std::ranges::move(std::exchange(study.study.warnings, {}), std::back_inserter(study.warnings));
  return Config(std::move(study));
}

Config Config::as_fit() const {
  scene::Scene fitted = *scene_;
  scene::make_for_fit(fitted);
  return Config(std::move(fitted));
}

std::int64_t Config::worlds() const { return scene_->worlds; }

std::uint64_t Config::seed() const { return scene_->seed; }

double Config::duration() const { return scene_->duration; }

double Config::timestep() const { return scene_->timestep; }

std::int64_t Config::steps() const {
  constexpr std::int64_t most = 100'000'000'000;
  const std::int64_t steps = scene_->steps_in(duration());
  if (steps > most) refuse(scene_->file, "duration / timestep is more than 1e11 steps; shorten the duration");
  return steps;
}

int Config::control_period() const { return scene_->control.every; }

std::string Config::json() const { return scene::json_of(*scene_->config); }

const std::filesystem::path& Config::folder() const { return scene_->folder; }

const std::vector<std::string>& Config::warnings() const { return scene_->warnings; }

}  // namespace droves
