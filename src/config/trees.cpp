// The lists `robots` and `objects`, and what the files that they name bring along.

#include <algorithm>
#include <set>

#include "base/file.hpp"
#include "config/robot_entry.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

std::vector<Value> list_under(const Value& config, std::string_view key) {
  const Value* list = config.find(key);
  return list != nullptr ? list->as_list() : std::vector<Value>();
}

/// Of all robots and objects, attached ones included.
void take_name(const Value& entry, const std::string& name, Names& taken) {
  if (contains(taken, name)) {
    const Value* given = entry.find("name");
    refuse((given != nullptr ? *given : entry).place,
           "the name " + quote(name) + " is already taken; give each robot and object a `name` of its own");
  }
  taken.push_back(name);
}

/// The first robot's file has the say in what the config leaves open.
void take_settings(const FileScene& given, const Value& config, Scene& scene) {
  if (config.find("timestep") == nullptr) scene.timestep = given.timestep;
  if (config.find("gravity") == nullptr) scene.gravity = given.gravity;
  scene.ground_geom = given.floor;
  if (given.floor && config.find("ground") == nullptr && !scene.ground) scene.ground.emplace();
}

struct Entries {
  std::vector<Value> robots, objects;
};

/// Adds entries for the other trees of each MJCF file that is named as a whole, unless they have entries of their own.
Entries with_whole_files(const Value& config, const Assets& assets, Scene& scene) {
  Entries entries{list_under(config, "robots"), list_under(config, "objects")};
  std::vector<Value> given = entries.robots;
  given.insert(given.end(), entries.objects.begin(), entries.objects.end());
  const Value* const first = given.data();
  std::set<std::pair<std::filesystem::path, std::string>> listed;
  for (const Value& entry : given) {
    if (entry.find("mjcf") == nullptr) continue;
    const RobotFile file = robot_file_of(entry, assets);
    listed.emplace(full_path(file.path), file.body);
  }
  for (const Value& entry : given) {
    if (entry.find("mjcf") == nullptr) continue;
    const RobotFile file = robot_file_of(entry, assets);
    const FileScene in_file = read_robot_file(file, scene.warnings).scene.value();
    if (&entry == first) take_settings(in_file, config, scene);
    warn(scene.warnings, scene.file,
         "contacts, limits and equalities are hard, so an MJCF's solref, solimp and margin are not used");
    for (const auto& [name, has_joints] :
         std::span(in_file.trees).subspan(file.body.empty() ? 1 : in_file.trees.size())) {
      if (!listed.emplace(full_path(file.path), name).second) continue;
      Value& added = (has_joints ? entries.robots : entries.objects).emplace_back(entry);
      std::erase_if(added.entries, [](const Value& value) {
        return !contains({"mjcf", "keyframe", "without", "meshes", "cylinders"}, value.key);
      });
      added.entries.push_back({.kind = Value::Kind::scalar, .place = entry.place, .key = "body", .text = name});
    }
  }
  return entries;
}

/// A rule of the config's own takes the place of MuJoCo's, so it must see the files' coefficients.
void show_file_friction(Scene& scene) {
  if (scene.ground && scene.ground_geom && !scene.ground->friction)
    scene.ground->friction = scene.ground_geom->friction.sliding;
  for (Tree& tree : scene.trees) {
    for (Link& link : tree.links) {
      if (!link.surface.friction && !link.shapes.empty() && link.shapes.front().geom)
        link.surface.friction = link.shapes.front().geom->friction.sliding;
    }
  }
}

/// Only the whole scene shows what a robot's links can touch.
void open_cavities(Tree& robot, Assets& assets, Scene& scene) {
  const auto is_loose = [](const Tree& tree) { return tree.floating && tree.joints.empty(); };
  const auto any_other = [&](auto test) {
    return std::ranges::any_of(scene.trees, [&](const Tree& tree) { return &tree != &robot && test(tree); });
  };
  const bool meets_objects = any_other(is_loose);
  const bool meets_movers = any_other([](const Tree& tree) { return tree.floating || !tree.joints.empty(); });
  std::vector<bool> moves;
  for (Link& link : robot.links) {
    moves.push_back(link.joint >= 0 || (link.parent >= 0 ? moves[link.parent] : robot.floating));
    MeshUse use = !moves.back()   ? (meets_movers ? MeshUse::fixed_link : MeshUse::link)
                  : meets_objects ? MeshUse::touching_link
                                  : MeshUse::link;
    if (is_loose(robot) && scene.trees.size() > 1) use = MeshUse::moving_object;
    if (use == MeshUse::link || !contains(assets.undecided, owner_of(robot, link))) continue;
    for (const Shape& shape : std::exchange(link.shapes, {}))
      std::ranges::copy(assets.meshes.shapes_of(shape, use, scene.warnings), std::back_inserter(link.shapes));
  }
}

}  // namespace

void read_trees(const Value& config, const std::filesystem::path& folder, Scene& scene) {
  Assets assets = read_assets(config, folder);
  const auto [robots, objects] = with_whole_files(config, assets, scene);
  const std::size_t count = robots.size() + objects.size();
  if (count == 0) config.fail("has nothing to simulate; add `robots` or `objects`");
  Names taken;
  for (const Value& entry : robots) {
    read_robot(entry, scene.ground || count > 1, assets, scene);
    take_name(entry, scene.trees.back().name, taken);
    if (const Value* attach = entry.find("attach")) attach_newest_robot(*attach, scene);
  }
  // A loop may end on a robot that is attached later.
  for (std::size_t i = 0; i < robots.size(); ++i) {
    if (const Value* loops = robots[i].find("loops")) read_loops(*loops, taken[i], scene);
  }
  for (const Value& entry : objects) {
    (entry.find("mjcf") != nullptr ? read_object_of_file : read_object)(entry, assets, scene);
    take_name(entry, scene.trees.back().name, taken);
  }
  for (Tree& tree : scene.trees) open_cavities(tree, assets, scene);
  if (config.find("friction_combine") != nullptr) show_file_friction(scene);
}

}  // namespace droves::scene
