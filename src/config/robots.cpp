
#include "config/properties.hpp"
#include "config/robot_entry.hpp"
#include "config/sections.hpp"
#include "robot/inertia_checks.hpp"

namespace droves::scene {
namespace {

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

  const RobotFile file = robot_file_of(entry, assets);
  RobotDescription described = read_robot_file(file, scene.warnings);
  if (const Value* name = entry.find("name")) described.tree.name = name->as_text();
  if (const Value* base = entry.find("base")) read_base(*base, described, scene.warnings);
  if (entry.find("attach") != nullptr) {
    check_attached_keys(entry);
    described.tree.floating = false;
  }

  add_described_tree(entry, file, std::move(described), can_touch, assets, scene);
}

void add_described_tree(const Value& entry, const RobotFile& file, RobotDescription described, bool can_touch,
                        Assets& assets, Scene& scene) {
  const int index = static_cast<int>(scene.trees.size());
  const auto visual_files = std::make_shared<const VisualFiles>(file, described);
  const MeshLocator in_file(
      mesh_folder_of(file.path, described), file.packages,
      ", replace the link's `shapes` under `links`, or set `meshes: skip` to leave all meshes out");
  Tree& robot = scene.trees.emplace_back(std::move(described.tree));
  for (Link& link : robot.links) link.visual_files = visual_files;
  // What a file says of a base holds only for its own kind of base.
  if (robot.floating) robot.gravity_compensation = 0;
  if (!robot.floating) robot.velocity = robot.angular_velocity = Eigen::Vector3d::Zero();
  robot.is_mocap &= !robot.floating;
  read_properties(entry, properties_in({Section::placement}), scene, index);
  normalize_orientation(entry, robot.orientation, scene.warnings);
  if (!robot.floating) check_fixed_base_rests(entry, robot);
  read_joints(entry, scene);
  if (const Value* flag = entry.find("self_collision")) robot.given_self_collision = flag->as_flag();
  read_links(entry, std::move(described.shapes), in_file, can_touch || robot.given_self_collision.value_or(false),
             assets, scene);
  if (const Value* share = entry.find("gravity_compensation")) read_gravity_compensation(*share, robot);
  check_motions_have_inertia(robot);
}

std::string default_robot_name(const Value& entry, const Value& config, const std::filesystem::path& folder) {
  const Value* path = entry.find("mjcf") != nullptr ? entry.find("mjcf") : entry.find("urdf");
  if (path == nullptr || path->text.empty()) return "";
  RobotFile file = robot_file_of(entry, {folder, read_packages(config, {folder})});
  file.without = mjcf_features();  // an override may be about to add them
  Warnings given_again_later;
  return read_robot_file(file, given_again_later).tree.name;
}

}  // namespace droves::scene
