
#include "config/properties.hpp"
#include "config/sections.hpp"
#include "formats/robot_file.hpp"
#include "robot/inertia_checks.hpp"

namespace droves::scene {
namespace {

/// `path` without its detours, for messages. Behind a symbolic link that could be another file, and then it stays.
std::filesystem::path shortened(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path plain = path.lexically_normal();
  const bool both_missing = !std::filesystem::exists(path, ignored) && !std::filesystem::exists(plain, ignored);
  return both_missing || std::filesystem::equivalent(path, plain, ignored) ? plain : path;
}

RobotDescription read_file_of(const Value& entry, const std::filesystem::path& folder, Warnings& warnings) {
  const Value* file = entry.find("urdf");
  if (file == nullptr) entry.fail("has no `urdf`, the path of its model");
  return read_robot_file(shortened(folder / file->as_text()), warnings, file->place);
}

void read_base(const Value& base, RobotDescription& described, Warnings& warnings) {
  const bool floating = base.as_choice({"floating", "fixed"}) == "floating";
  if (!described.has_floating_joint) {
    described.tree.floating = floating;
  } else if (!floating) {
    warn(warnings, base.place, base.path + " is fixed, but the robot floats on the floating joint in its URDF");
  }
}

void check_fixed_base_rests(const Value& entry, const Tree& robot) {
  const std::string cause = "is not zero, but the base is fixed; set `base: floating`";
  if (!robot.velocity.isZero(0)) entry.find("velocity")->fail(cause);
  if (!robot.angular_velocity.isZero(0)) entry.find("angular_velocity")->fail(cause);
}

/// An attached robot is placed and carried by its host.
void check_attached_keys(const Value& entry) {
  for (const Property& property : properties_in({Section::placement})) {
    if (const Value* value = entry.find(property.name)) {
      value->fail("is not for an attached robot; place it with `position` and `orientation` inside `attach`");
    }
  }
  if (const Value* share = entry.find("gravity_compensation")) {
    share->fail("is not for an attached robot; set it on the robot that carries this one");
  }
  if (const Value* base = entry.find("base"); base != nullptr && base->text == "floating") {
    base->fail("is floating, but the robot is attached; remove one of the two keys");
  }
}

void read_gravity_compensation(const Value& value, Tree& robot) {
  const bool is_share = parse_number(value.text).has_value();
  robot.gravity_compensation = is_share ? value.as_number(range::fraction) : static_cast<double>(value.as_flag());
  if (robot.floating && robot.gravity_compensation > 0) value.fail("is only for a fixed robot; set `base: fixed`");
}

}  // namespace

void read_robot(const Value& entry, bool can_touch, Assets& assets, Scene& scene) {
  Names keys = shared_robot_keys();
  keys.insert(keys.end(), {"joints", "links"});
  for (const Properties& more :
       {properties_in({Section::placement}), properties_in({Section::surface}), properties_in({Section::command})}) {
    keys = keys_with(keys, more);
  }
  entry.allow_keys(keys);

  RobotDescription described = read_file_of(entry, assets.folder, scene.warnings);
  if (const Value* name = entry.find("name")) described.tree.name = name->as_text();
  if (const Value* base = entry.find("base")) read_base(*base, described, scene.warnings);
  if (entry.find("attach") != nullptr) {
    check_attached_keys(entry);
    described.tree.floating = false;
  }

  const int index = static_cast<int>(scene.trees.size());
  Tree& robot = scene.trees.emplace_back(std::move(described.tree));
  read_properties(entry, properties_in({Section::placement}), scene, index);
  normalize_orientation(entry, robot.orientation, scene.warnings);
  if (!robot.floating) check_fixed_base_rests(entry, robot);
  read_joints(entry, scene);
  if (const Value* flag = entry.find("self_collision")) robot.given_self_collision = flag->as_flag();
  read_links(entry, std::move(described.shapes), can_touch || robot.given_self_collision.value_or(false), assets,
             scene);
  if (const Value* share = entry.find("gravity_compensation")) read_gravity_compensation(*share, robot);
  check_motions_have_inertia(robot);
}

std::string default_robot_name(const Value& entry, const std::filesystem::path& folder) {
  const Value* file = entry.find("urdf");
  if (file == nullptr || file->text.empty()) return "";
  Warnings given_again_later;
  return read_robot_file(shortened(folder / file->text), given_again_later, file->place).tree.name;
}

}  // namespace droves::scene
