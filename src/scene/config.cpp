#include "droves/config.hpp"

#include <algorithm>

#include "scene/config/overrides.hpp"
#include "scene/config/sections.hpp"
#include "scene/config/yaml.hpp"
#include "scene/text/file.hpp"
#include "scene/text/messages.hpp"

namespace droves {
namespace scene {
namespace {

std::span<const Value> list_under(const Value& config, std::string_view key) {
  const Value* list = config.find(key);
  return list != nullptr ? std::span(list->as_list()) : std::span<const Value>();
}

void check_newest_name_is_free(const Value& entry, const Scene& scene) {
  const std::string& name = scene.trees.back().name;
  if (std::none_of(scene.trees.begin(), scene.trees.end() - 1, [&](const Tree& tree) { return tree.name == name; }))
    return;
  const Value* given = entry.find("name");
  refuse((given != nullptr ? *given : entry).place,
         "the name " + quote(name) + " is already taken; give each robot and object a `name` of its own");
}

void read_trees(const Value& config, const std::filesystem::path& folder, Scene& scene) {
  const std::span<const Value> robots = list_under(config, "robots");
  const std::span<const Value> objects = list_under(config, "objects");
  const std::size_t count = robots.size() + objects.size();
  if (count == 0) config.fail("has nothing to simulate; add `robots` or `objects`");
  Assets assets{folder};
  assets.packages = read_packages(config, assets);
  for (const Value& entry : robots) {
    read_robot(entry, scene.ground || count > 1, assets, scene);
    check_newest_name_is_free(entry, scene);
  }
  for (const Value& entry : objects) {
    read_object(entry, assets, scene);
    check_newest_name_is_free(entry, scene);
  }
}

void warn_of_missing_collisions(Scene& scene) {
  int with_shapes = 0;
  bool any_moves = false;
  Names with_other_shapes;
  for (const Tree& tree : scene.trees) {
    bool any = false;
    bool only_spheres = true;
    for (const Link& link : tree.links) {
      any = any || !link.shapes.empty();
      for (const Shape& shape : link.shapes) only_spheres = only_spheres && shape.kind == ShapeKind::sphere;
    }
    if (!any) continue;
    ++with_shapes;
    any_moves = any_moves || tree.floating || !tree.joints.empty();
    if (!only_spheres) with_other_shapes.push_back(quote(tree.name));
  }
  if (with_shapes < 2 || !any_moves || with_other_shapes.empty()) return;
  warn(scene.warnings, scene.file,
       "only spheres collide with each other so far; the other shapes of " + join(with_other_shapes) +
           " touch the ground, but pass through other robots and objects");
}

Scene load_scene(const std::string& text, const std::string& file, const std::filesystem::path& folder,
                 const std::vector<std::string>& overrides) {
  Value config = parse_yaml(text, file, Lines::named);
  const DefaultName default_name = [&](const Value& entry) { return default_robot_name(entry, folder); };
  std::vector<Override> changes(overrides.size());
  std::transform(overrides.begin(), overrides.end(), changes.begin(), parse_override);
  for (const Override& change : changes) apply_override(change, config, default_name);
  assign_paths(config);

  Scene scene;
  scene.file = file;
  read_settings(config, scene);
  read_trees(config, folder, scene);
  if (const Value* randomize = config.find("randomize")) read_randomize(*randomize, scene);
  for (const Override& change : changes) warn_if_drawn_over(change, scene);
  warn_of_missing_collisions(scene);
  return scene;
}

}  // namespace
}  // namespace scene

Config::Config(scene::Scene scene) : scene_(std::make_shared<const scene::Scene>(std::move(scene))) {}

Config Config::from_file(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return Config(scene::load_scene(scene::read_text_file(file), file.string(), file.parent_path(), overrides));
}

Config Config::from_text(const std::string& text, const std::filesystem::path& folder,
                         const std::vector<std::string>& overrides) {
  return Config(scene::load_scene(text, "<config>", folder, overrides));
}

std::int64_t Config::worlds() const { return scene_->worlds; }

std::uint64_t Config::seed() const { return scene_->seed; }

double Config::duration() const { return scene_->duration; }

double Config::timestep() const { return scene_->timestep; }

int Config::control_period() const { return scene_->control.every; }

const std::vector<std::string>& Config::warnings() const { return scene_->warnings; }

}  // namespace droves
