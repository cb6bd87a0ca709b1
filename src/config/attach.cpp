#include <algorithm>

#include "config/patterns.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

/// Welds the guest's root link R to the host's link `mount`, M.
void append(Tree guest, int mount, const Eigen::Isometry3d& X_MR, Tree& host) {
  const int first_link = static_cast<int>(host.links.size());
  const int first_joint = static_cast<int>(host.joints.size());
  for (Link& link : guest.links) {
    if (link.parent < 0) link.X_PL = X_MR;
    link.parent = link.parent < 0 ? mount : first_link + link.parent;
    if (link.joint >= 0) link.joint += first_joint;
    link.owner = guest.name;
    host.links.push_back(std::move(link));
  }
  for (Joint& joint : guest.joints) {
    if (joint.mimic) joint.mimic->leader += first_joint;
    joint.owner = guest.name;
    host.joints.push_back(std::move(joint));
  }
  for (Loop& loop : guest.loops) {
    loop.link += first_link;
    if (loop.other_link >= 0) loop.other_link += first_link;
    host.loops.push_back(std::move(loop));
  }
  host.actuators.insert(host.actuators.end(), guest.actuators.begin(), guest.actuators.end());
  // A robot that names the key decides for the whole tree, and `true` wins over `false`.
  host.given_self_collision = std::max(host.given_self_collision, guest.given_self_collision);
}

}  // namespace

void attach_newest_robot(const Value& attach, Scene& scene) {
  attach.allow_keys({"to", "position", "orientation"});
  const Value* to = attach.find("to");
  if (to == nullptr) attach.fail("has no `to`, the link that carries this robot, as in arm/tool");
  Tree guest = std::move(scene.trees.back());
  scene.trees.pop_back();
  if (scene.trees.empty()) to->fail("must be a link of a robot that stands earlier in the list");
  const LinkIndex mount = pick_one_link(*to, scene);
  append(std::move(guest), mount.link, read_pose(attach, scene.warnings), scene.trees[mount.tree]);
}

}  // namespace droves::scene
