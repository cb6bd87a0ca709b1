
#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "droves/inspect.hpp"
#include "formats/robot_file.hpp"
#include "inspect/base_choice.hpp"
#include "inspect/drive_choice.hpp"
#include "inspect/mass_estimates.hpp"
#include "inspect/starting_pose.hpp"
#include "inspect/yaml_text.hpp"
#include "scene/scene.hpp"

namespace droves {
namespace inspection {
namespace {

using Folder = std::optional<std::filesystem::path>;

constexpr double timestep = 0.005;  // [s]

/// All that the config says about the robot, besides where its files are.
struct Plan {
  Posture posture;
  BaseChoice base;
  std::vector<int> feet;
  Drives drives;
};

BaseChoice decide_base(const std::filesystem::path& urdf, const scene::Tree& robot, const Posture& posture,
                       const ModelOptions& options) {
  Warnings already_given;
  if (scene::read_robot_file(urdf, already_given).has_floating_joint) return {true, "its URDF has a floating joint"};
  if (options.base) return {robot.floating, "`--base` said so"};
  return choose_base(robot, posture);
}

Plan make_plan(const std::filesystem::path& urdf, const scene::Tree& robot, const ModelOptions& options) {
  Plan plan;
  const Posture near_zero = make_posture(robot, pose_near_zero(robot));
  plan.base = decide_base(urdf, robot, near_zero, options);
  if (plan.base.floating) plan.feet = find_feet(near_zero);
  plan.posture = make_posture(robot, standing_pose(robot, plan.feet));
  plan.drives = choose_drives(robot, plan.posture, plan.feet, timestep);
  return plan;
}

std::string settings_lines() {
  return "# A first config, written by `droves init`. `droves inspect` on this file shows how the robot loads.\n"
         "version: 1\n"
         "worlds: 256\n"
         "duration: 10.0 # s\n"
         "timestep: " +
         yaml_number(timestep) +
         " # s\n"
         "ground: {friction: 0.8} # the plane z = 0\n";
}

std::string file_lines(const std::filesystem::path& urdf, const Loaded& loaded, const Folder& folder,
                       const ModelOptions& options) {
  std::string text = "robots:\n  - name: " + yaml_string(loaded.config.scene().trees.front().name) +
                     "\n    urdf: " + yaml_path(urdf, folder) + "\n";

  if (!options.packages.empty()) text += "    packages: " + yaml_packages(options, folder) + "\n";
  if (loaded.lacks_meshes) {
    text +=
        "    # The collision meshes could not be loaded, so only the other shapes touch anything. Once the files\n"
        "    # are in place, or `packages` says where they are, remove this key and check the height.\n";
  }
  if (loaded.lacks_meshes || options.meshes == "skip") text += "    meshes: skip\n";
  return text;
}

std::string base_lines(const scene::Tree& robot, const Plan& plan) {
  const std::string base = plan.base.floating ? "floating" : "fixed";
  const std::string other = plan.base.floating ? "fixed" : "floating";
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

std::string joint_line(const scene::Joint& joint, const DriveChoice& drive, double position) {
  return "      " + yaml_string(joint.name) + ": {kp: " + yaml_number(drive.kp) + ", kd: " + yaml_number(drive.kd) +
         ", armature: " + yaml_number(drive.armature) + (position == 0 ? "" : ", position: " + exact_text(position)) +
         "}" + (joint.kind == scene::JointKind::prismatic ? " # N/m, N s/m, kg, m\n" : "\n");
}

std::string joint_lines(const scene::Tree& robot, const Plan& plan) {
  std::string entries;
  std::string notes;
  for (std::size_t j = 0; j < robot.joints.size(); ++j) {
    const scene::Joint& joint = robot.joints[j];
    if (const auto& drive = plan.drives[j]) {
      entries += joint_line(joint, *drive, plan.posture.positions[j]);
    } else {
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

std::string control_lines(const scene::Tree& robot, const Plan& plan) {
  return "# Each 20 steps, target = starting position + scale * U(-1, 1), in rad or m. A joint with less room runs "
         "into\n"
         "# its stops. `type: hold` keeps the targets still.\n"
         "control: {type: random, every: 20, scale: " +
         yaml_number(choose_control_scale(robot, plan.drives, plan.feet)) + "}\n";
}

}  // namespace
}  // namespace inspection

StarterConfig starter_config(const std::filesystem::path& urdf, const std::optional<std::filesystem::path>& folder,
                             const ModelOptions& options) {
  using namespace inspection;
  if (is_config_file(urdf)) refuse(urdf.string(), "this seems to be a config already; expected a URDF");
  const Loaded loaded = load_with_estimates(urdf, options);
  const scene::Tree& robot = loaded.config.scene().trees.front();
  const Plan plan = make_plan(urdf, robot, options);
  return {settings_lines() + file_lines(urdf, loaded, folder, options) + base_lines(robot, plan) + link_lines(loaded) +
              joint_lines(robot, plan) + control_lines(robot, plan),
          loaded.warnings};
}

}  // namespace droves
