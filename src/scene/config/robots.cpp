#include <algorithm>

#include "scene/config/properties.hpp"
#include "scene/config/sections.hpp"
#include "scene/inertia_checks.hpp"
#include "scene/urdf/urdf.hpp"

namespace droves::scene {
namespace {

/// `path` without its detours, for messages. Behind a symbolic link that could be another file, and then it stays.
std::filesystem::path shortened(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path plain = path.lexically_normal();
  const bool both_missing = !std::filesystem::exists(path, ignored) && !std::filesystem::exists(plain, ignored);
  return both_missing || std::filesystem::equivalent(path, plain, ignored) ? plain : path;
}

Urdf load_urdf_of(const Value& entry, const std::filesystem::path& folder, Warnings& warnings) {
  const Value* file = entry.find("urdf");
  if (file == nullptr) entry.fail("has no `urdf`, the path of its model");
  return load_urdf(shortened(folder / file->as_text()), warnings, file->place);
}

/// Links that are welded together cannot collide, so it takes shapes on two bodies.
bool could_touch_itself(const Tree& robot) {
  const std::vector<Link>& links = robot.links;
  std::vector<std::size_t> body(links.size());
  std::vector<bool> has_shapes(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    body[i] = links[i].parent < 0 || links[i].joint >= 0 ? i : body[links[i].parent];
    if (!links[i].shapes.empty()) has_shapes[body[i]] = true;
  }
  return std::count(has_shapes.begin(), has_shapes.end(), true) > 1;
}

void read_base(const Value& base, Urdf& urdf, Warnings& warnings) {
  const bool floating = base.as_choice({"floating", "fixed"}) == "floating";
  if (!urdf.has_floating_joint) {
    urdf.tree.floating = floating;
  } else if (!floating) {
    warn(warnings, base.place, base.path + " is fixed, but the robot floats on the floating joint in its URDF");
  }
}

void check_fixed_base_rests(const Value& entry, const Tree& robot) {
  const std::string cause = "is not zero, but the base is fixed; set `base: floating`";
  if (!robot.velocity.isZero(0)) entry.find("velocity")->fail(cause);
  if (!robot.angular_velocity.isZero(0)) entry.find("angular_velocity")->fail(cause);
}

}  // namespace

void read_robot(const Value& entry, bool can_touch, Assets& assets, Scene& scene) {
  const Names own_keys{"name", "urdf", "base", "self_collision", "packages", "meshes", "cylinders", "joints", "links"};
  entry.allow_keys(keys_with(keys_with(own_keys, placement_properties()), surface_properties()));

  Urdf urdf = load_urdf_of(entry, assets.folder, scene.warnings);
  if (const Value* name = entry.find("name")) urdf.tree.name = name->as_text();
  if (const Value* base = entry.find("base")) read_base(*base, urdf, scene.warnings);

  const int index = static_cast<int>(scene.trees.size());
  Tree& robot = scene.trees.emplace_back(std::move(urdf.tree));
  read_properties(entry, placement_properties(), scene, index);
  normalize_orientation(entry, robot.orientation, scene.warnings);
  if (!robot.floating) check_fixed_base_rests(entry, robot);
  read_joints(entry, scene);
  read_links(entry, std::move(urdf.shapes), can_touch, assets, scene);
  if (const Value* flag = entry.find("self_collision");
      flag != nullptr && flag->as_flag() && could_touch_itself(robot)) {
    flag->fail("is true, which is not supported yet; set `self_collision: false`");
  }
  check_motions_have_inertia(robot);
}

std::string default_robot_name(const Value& entry, const std::filesystem::path& folder) {
  const Value* file = entry.find("urdf");
  if (file == nullptr || file->text.empty()) return "";
  Warnings given_again_later;
  return load_urdf(shortened(folder / file->text), given_again_later, file->place).tree.name;
}

}  // namespace droves::scene
