#include <algorithm>

#include "config/patterns.hpp"
#include "config/sections.hpp"
#include "robot/kinematics.hpp"

namespace droves::scene {
namespace {

constexpr int world = -1;
constexpr double hinge_length = 0.1;  ///< between a hinge's two points [m]
constexpr double widest_gap = 1e-3;   ///< [m]

/// X_WL in the starting pose.
Eigen::Isometry3d starting_pose(const Tree& tree, int index) {
  if (index == world) return Eigen::Isometry3d::Identity();
  return link_poses(tree, Eigen::Translation3d(tree.position) * tree.orientation, starting_positions(tree))[index];
}

/// The topmost link of those that are welded to this one, or the world.
int rigid_body_of(const Tree& tree, int link) {
  while (link > 0 && tree.links[link].joint < 0) link = tree.links[link].parent;
  return link == 0 && !tree.floating ? world : link;
}

int tree_of(const std::string& robot, const Scene& scene) {
  const auto holds_robot = [&](const Tree& tree) {
    return std::any_of(tree.links.begin(), tree.links.end(),
                       [&](const Link& link) { return owner_of(tree, link) == robot; });
  };
  return static_cast<int>(std::find_if(scene.trees.begin(), scene.trees.end(), holds_robot) - scene.trees.begin());
}

int read_end(const Value& name, const std::string& robot, const Scene& scene) {
  const LinkIndex end = pick_one_link(name, scene, robot);
  if (end.tree != tree_of(robot, scene)) {
    name.fail("is a link of another robot; a loop stays within one robot and those that `attach` joins to it");
  }
  return end.link;
}

Loop read_ends(const Value& entry, const std::string& robot, const Scene& scene) {
  const Value* link = entry.find("link");
  const Value* to = entry.find("to");
  if (link == nullptr || to == nullptr) entry.fail("needs `link`, and `to`: another link, or world");
  Loop loop{.link = read_end(*link, robot, scene),
            .other_link = to->as_text() == "world" ? world : read_end(*to, robot, scene)};
  const Tree& tree = scene.trees[tree_of(robot, scene)];
  if (rigid_body_of(tree, loop.link) == rigid_body_of(tree, loop.other_link)) {
    entry.fail("joins " + quote(link->text) + " and " + quote(to->text) + ", which are already one rigid body");
  }
  return loop;
}

/// A is the loop's link, and B its other link.
void read_loop(const Value& entry, const std::string& robot, Scene& scene) {
  entry.allow_keys({"link", "point", "to", "to_point", "axis"});
  Loop loop = read_ends(entry, robot, scene);
  Tree& tree = scene.trees[tree_of(robot, scene)];
  const Eigen::Isometry3d X_BA = starting_pose(tree, loop.other_link).inverse() * starting_pose(tree, loop.link);
  loop.point = read_point(entry, "point");
  const Eigen::Vector3d closed_B = X_BA * loop.point;
  loop.other_point = entry.find("to_point") != nullptr ? read_point(entry, "to_point") : closed_B;
  if (const double gap = (loop.other_point - closed_B).norm(); gap > widest_gap) {
    warn(scene.warnings, entry.place,
         entry.path + " is open by " + short_text(1000 * gap) +
             " mm in the starting pose, and will be pulled shut; check its points and the joints' `position`");
  }
  tree.loops.push_back(loop);

  const Value* axis = entry.find("axis");
  if (axis == nullptr) return;
  const Eigen::Vector3d axis_A = read_point(entry, "axis");
  if (axis_A.norm() < range::smallest) axis->fail("is zero, expected a direction such as [0, 1, 0]");
  const Eigen::Vector3d offset_A = hinge_length * axis_A.normalized();
  loop.point += offset_A;
  loop.other_point += X_BA.linear() * offset_A;
  tree.loops.push_back(loop);
}

}  // namespace

void read_loops(const Value& list, const std::string& robot, Scene& scene) {
  for (const Value& entry : list.as_list()) read_loop(entry, robot, scene);
}

}  // namespace droves::scene
