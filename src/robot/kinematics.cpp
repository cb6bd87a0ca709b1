#include "robot/kinematics.hpp"

namespace droves::scene {

Eigen::Isometry3d pose_in_parent(const Tree& tree, const Link& link, double position) {
  if (link.joint < 0) return link.X_PL;
  const Joint& joint = tree.joints[link.joint];
  if (joint.kind == JointKind::prismatic) return link.X_PL * Eigen::Translation3d(position * joint.axis);
  return link.X_PL * Eigen::AngleAxisd(position, joint.axis);
}

std::vector<Eigen::Isometry3d> link_poses(const Tree& tree, const Eigen::Isometry3d& X_WR,
                                          std::span<const double> positions) {
  std::vector<Eigen::Isometry3d> X_WL;
  X_WL.reserve(tree.links.size());
  for (const Link& link : tree.links) {
    const double position = link.joint < 0 ? 0 : positions[link.joint];
    X_WL.push_back(link.parent < 0 ? X_WR : X_WL[link.parent] * pose_in_parent(tree, link, position));
  }
  return X_WL;
}

std::vector<double> starting_positions(const Tree& tree) {
  std::vector<double> positions;
  positions.reserve(tree.joints.size());
  for (const Joint& joint : tree.joints) positions.push_back(joint.position);
  return positions;
}

void follow_leaders(const Tree& tree, std::span<double> positions) {
  for (std::size_t j = 0; j < positions.size(); ++j) {
    if (const auto& mimic = tree.joints[j].mimic)
      positions[j] = mimic->multiplier * positions[mimic->leader] + mimic->offset;
  }
}

void place_followers(Tree& tree) {
  std::vector<double> positions = starting_positions(tree);
  follow_leaders(tree, positions);
  for (std::size_t j = 0; j < positions.size(); ++j) tree.joints[j].position = positions[j];
}

}  // namespace droves::scene
