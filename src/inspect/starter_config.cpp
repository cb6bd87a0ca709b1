
#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "droves/inspect.hpp"
#include "formats/robot_file.hpp"
#include "inspect/base_choice.hpp"
#include "inspect/drive_choice.hpp"
#include "inspect/mass_estimates.hpp"
#include "inspect/starting_pose.hpp"
#include "inspect/yaml_text.hpp"
#include "robot/kinematics.hpp"
#include "scene/scene.hpp"

namespace droves {
namespace inspection {
namespace {

using Folder = std::optional<std::filesystem::path>;

/// All that the config says about the robot, besides where its files are.
struct Plan {
  Posture posture;
  BaseChoice base;
  std::vector<int> feet;
  Drives drives;
  bool is_posed = false;  ///< by its file
};

bool needs_ground(const scene::RobotDescription& given, const scene::Scene& scene) {
  if (!given.scene) return true;
  const auto is_solid = [](const scene::Tree& tree) {
    return tree.is_object && !tree.floating &&
           std::ranges::any_of(tree.links, [](const scene::Link& link) { return !link.shapes.empty(); });
  };
  return !given.scene->floor && std::ranges::any_of(scene.trees, &scene::Tree::floating) &&
         std::ranges::none_of(scene.trees, is_solid);
}

BaseChoice decide_base(const scene::RobotDescription& given, const scene::Tree& robot, const Posture& posture,
                       const ModelOptions& options) {
  if (given.has_floating_joint) return {true, "its URDF has a floating joint"};
  if (options.base) return {robot.floating, "`--base` said so"};
  if (given.scene) return {robot.floating, "the file has it so"};
  return choose_base(robot, posture);
}

/// An MJCF keeps its pose, unless it is a bare robot that must be stood on a ground.
Plan make_plan(const scene::RobotDescription& given, const scene::Scene& scene, const ModelOptions& options) {
  const scene::Tree& robot = scene.trees.front();
  Plan plan;
  plan.is_posed = given.scene && (given.scene->has_keyframes || !needs_ground(given, scene));
  const Posture first = make_posture(robot, plan.is_posed ? starting_positions(robot) : pose_near_zero(robot));
  plan.base = decide_base(given, robot, first, options);
  if (plan.base.floating) plan.feet = find_feet(first);
  plan.posture = plan.is_posed ? first : make_posture(robot, standing_pose(robot, plan.feet));
  plan.drives = choose_drives(robot, plan.posture, plan.feet, scene.timestep);
  return plan;
}

std::string settings_lines(const scene::RobotDescription& given, const scene::Scene& scene) {
  const char* const ground = !given.scene ? "ground: {friction: 0.8} # the plane z = 0\n"
                             : given.scene->floor || needs_ground(given, scene)
                                 ? "ground: {} # the plane z = 0; a `friction` here wins over the file's\n"
                                 : "";
  return "# A first config, written by `droves init`. `droves inspect` on this file shows how the robot loads.\n"
         "version: 1\n"
         "worlds: 256\n"
         "duration: 10.0 # s\n"
         "timestep: " +
         exact_text(scene.timestep) + " # s\n" + ground;
}

std::string file_lines(const std::filesystem::path& model, const Loaded& loaded, const Folder& folder,
                       const ModelOptions& options) {
  std::string text = "robots:\n  - name: " + yaml_string(loaded.config.scene().trees.front().name) + "\n";
  for (const std::string& key : file_keys(model, yaml_path(model, folder), options, folder))
    text += "    " + key + "\n";
  if (loaded.lacks_meshes) {
    text +=
        "    # The collision meshes could not be loaded, so only the other shapes touch anything. Once the files\n"
        "    # are in place, or `packages` says where they are, remove this key and check the height.\n";
  }
  if (loaded.lacks_meshes || options.meshes) text += "    meshes: " + options.meshes.value_or("skip") + "\n";
  return text;
}

std::string base_lines(const scene::Tree& robot, const Plan& plan, bool needs_ground) {
  const std::string base = plan.base.floating ? "floating" : "fixed";
  const std::string other = plan.base.floating ? "fixed" : "floating";
  if (!needs_ground) return "    base: " + base + " # because " + plan.base.reason + "\n";
  const double height = choose_height(plan.posture, plan.base.floating);
  return "    # The base is " + base + " because " + plan.base.reason + ".\n    # To change that, write `" + other +
         "` here, or run `droves init --base " + other + "` for gains and a height that suit it.\n    base: " + base +
         "\n    position: [" + short_text(robot.position.x()) + ", " + short_text(robot.position.y()) + ", " +
         short_text(height == 0 ? 0 : height) + "] # m; high enough that nothing starts in the ground\n";
}

std::string link_lines(const Loaded& loaded) {
  if (loaded.links.empty()) return "";
  std::string text =
      "    # The URDF gives these links no inertia. They are estimated as their collision shapes filled with water, "
      "or\n"
      "    # without shapes as a small ball. Put the real figures here: kg, m, and kg m^2 as xx yy zz xy xz yz.\n"
      "    links:\n";
  for (const std::string& entry : loaded.links) text += "      " + entry + "\n";
  return text;
}

/// What an MJCF gives stays.
std::string joint_line(const scene::Joint& joint, const DriveChoice& drive, double position, bool is_from_mjcf) {
  return "      " + yaml_string(joint.name) + ": {kp: " + yaml_number(drive.kp) + ", kd: " + yaml_number(drive.kd) +
         (joint.armature > 0 ? "" : ", armature: " + yaml_number(drive.armature)) +
         (position == (is_from_mjcf ? joint.position : 0) ? "" : ", position: " + exact_text(position)) + "}" +
         (joint.kind == scene::JointKind::prismatic ? " # N/m, N s/m, kg, m\n" : "\n");
}

std::string joint_lines(const scene::Tree& robot, const Plan& plan) {
  std::string entries;
  std::string notes;
  for (std::size_t j = 0; j < robot.joints.size(); ++j) {
    const scene::Joint& joint = robot.joints[j];
    if (const auto& drive = plan.drives[j]) {
      entries += joint_line(joint, *drive, plan.posture.positions[j], robot.is_from_mjcf);
    } else if (joint.kp == 0 && joint.kd == 0) {
      notes += "      # " + yaml_string(joint.name) + " has no drive: it " +
               (joint.mimic ? "follows " + yaml_string(robot.joints[joint.mimic->leader].name) : "moves freely") +
               ".\n";
    }
  }
  if (entries.empty()) return notes;
  return "    # Estimates from the masses, not the maker's figures: kp [N m/rad] holds the weight where the effort "
         "limit\n"
         "    # allows, kd [N m s/rad] is near critical damping, and armature [kg m^2] stands for a motor's rotor.\n"
         "    # `position` [rad] is the starting angle and the first target. Patterns such as \"*knee*\" also work.\n"
         "    joints:\n" +
         entries + notes;
}

/// The other trees of an MJCF come by themselves, but with entries of their own they can be changed.
std::string other_lines(const std::filesystem::path& model, const scene::Scene& scene, const Folder& folder,
                        const ModelOptions& options) {
  std::string text;
  bool has_objects = false;
  for (const scene::Tree& tree : std::span(scene.trees).subspan(1)) {
    if (tree.is_object && !std::exchange(has_objects, true)) text += "objects:\n";
    text += "  - {name: " + yaml_string(tree.name);
    for (const std::string& key : file_keys(model, yaml_path(model, folder), {.without = options.without}, folder))
      text += ", " + key;
    text += (options.meshes ? ", meshes: " + *options.meshes : "") + ", body: " + yaml_string(tree.links.front().name) +
            "}\n";
  }
  return text;
}

std::string control_lines(const scene::Tree& robot, const Plan& plan) {
  return "# Each 20 steps, target = starting position + scale * U(-1, 1), in rad or m. A joint with less room runs "
         "into\n"
         "# its stops. `type: hold` keeps the targets still.\n"
         "control: {type: random, every: 20, scale: " +
         yaml_number(choose_control_scale(robot, plan.drives, plan.feet)) + "}\n";
}

}  // namespace
}  // namespace inspection

StarterConfig starter_config(const std::filesystem::path& model, const std::optional<std::filesystem::path>& folder,
                             const ModelOptions& options) {
  using namespace inspection;
  if (is_config_file(model))
    refuse(model.string(), "this seems to be a config already; expected a URDF, xacro or MJCF file");
  const Loaded loaded = load_with_estimates(model, options);
  const scene::Scene& scene = loaded.config.scene();
  const scene::Tree& robot = scene.trees.front();
  Warnings already_given;
  const scene::RobotDescription given = read_robot_file(robot_file(model, options), already_given);
  const Plan plan = make_plan(given, scene, options);
  return {settings_lines(given, scene) + file_lines(model, loaded, folder, options) +
              base_lines(robot, plan, needs_ground(given, scene)) + link_lines(loaded) + joint_lines(robot, plan) +
              other_lines(model, scene, folder, options) + control_lines(robot, plan),
          loaded.warnings};
}

}  // namespace droves
