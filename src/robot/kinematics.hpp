#pragma once

#include <span>
#include <vector>

#include "robot/tree.hpp"

// Forward kinematics of a description, for the code that checks and inspects robots before there is a model.
namespace droves::scene {

/// X_PL with the link's joint, if it has one, at `position`.
Eigen::Isometry3d pose_in_parent(const Tree& tree, const Link& link, double position);
/// X_WL of each link, with the root at `X_WR` and the joints at `positions`.
std::vector<Eigen::Isometry3d> link_poses(const Tree& tree, const Eigen::Isometry3d& X_WR,
                                          std::span<const double> positions);

std::vector<double> starting_positions(const Tree& tree);
/// Gives each mimic follower the position that its leader demands.
void follow_leaders(const Tree& tree, std::span<double> positions);
/// The same for the starting positions.
void place_followers(Tree& tree);

}  // namespace droves::scene
