#include "inspect/starting_pose.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "inspect/posture.hpp"

namespace droves::inspection {
namespace {

struct Interval {
  double lower;
  double upper;
};

/// The joint's limits, narrowed by those of its followers unless these leave it no room.
Interval travel_of(const scene::Tree& robot, int joint) {
  Interval travel{robot.joints[joint].lower, robot.joints[joint].upper};
  for (const scene::Joint& follower : robot.joints) {
    if (!follower.mimic || follower.mimic->leader != joint || follower.mimic->multiplier == 0) continue;
    const double first = (follower.lower - follower.mimic->offset) / follower.mimic->multiplier;
    const double second = (follower.upper - follower.mimic->offset) / follower.mimic->multiplier;
    const Interval both{std::max(travel.lower, std::min(first, second)),
                        std::min(travel.upper, std::max(first, second))};
    if (both.lower < both.upper) travel = both;
  }
  return travel;
}

/// The nearest position with room to both limits, in thousandths unless the joint's travel is too short for that.
double allowed_position(const scene::Tree& robot, int joint, double wanted) {
  constexpr double widest_margin = 0.1;  // [rad or m]
  const auto [lower, upper] = travel_of(robot, joint);
  const double margin = std::min(widest_margin, (upper - lower) / 4);
  const double position = std::max(lower + margin, std::min(wanted, upper - margin));
  const double rounded = std::round(position * 1000) / 1000;
  return rounded > lower && rounded < upper ? rounded : position;
}

/// Only the lowest shapes count, since a foot is often one body with a slanting shin.
Eigen::Vector3d middle_of_sole(const Body& foot) {
  const double level = foot.bounds.min().z() + 0.1 * foot.bounds.sizes().maxCoeff();
  Eigen::AlignedBox3d sole;
  for (const Eigen::AlignedBox3d& shape : foot.shapes) {
    if (shape.min().z() <= level) sole.extend(shape);
  }
  return (sole.isEmpty() ? foot.bounds : sole).center();
}

/// From the centre of mass to the middle of the feet, seen from above [m].
Eigen::Vector2d imbalance(const Posture& posture, const std::vector<int>& feet) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const int foot : feet) sum += middle_of_sole(posture.bodies[foot]);
  return (sum / static_cast<double>(feet.size()) - posture.com).head<2>();
}

/// One step of damped Gauss-Newton: the least change of the leg joints that would remove the imbalance.
std::vector<double> rebalanced(const scene::Tree& robot, const Posture& posture, const std::vector<int>& feet) {
  constexpr double nudge = 1e-4;  // [rad or m]
  const Eigen::Vector2d error = imbalance(posture, feet);
  std::vector<Eigen::Vector2d> slopes(robot.joints.size(), Eigen::Vector2d::Zero());
  for (const int foot : feet) {
    for (int b = foot; b > 0; b = posture.bodies[b].parent) {
      std::vector<double> nudged = posture.positions;
      nudged[posture.bodies[b].joint] += nudge;
      slopes[posture.bodies[b].joint] = (imbalance(make_posture(robot, nudged), feet) - error) / nudge;
    }
  }
  Eigen::Matrix2d normal = 0.01 * posture.bounds.sizes().squaredNorm() * Eigen::Matrix2d::Identity();
  for (const Eigen::Vector2d& slope : slopes) normal += slope * slope.transpose();
  const Eigen::Vector2d pull = normal.llt().solve(error);

  std::vector<double> positions = posture.positions;
  for (int j = 0; j < std::ssize(positions); ++j) {
    positions[j] = allowed_position(robot, j, positions[j] - slopes[j].dot(pull));
  }
  return positions;
}

}  // namespace

std::vector<double> pose_near_zero(const scene::Tree& robot) {
  std::vector<double> positions(robot.joints.size());
  for (int j = 0; j < std::ssize(positions); ++j) positions[j] = allowed_position(robot, j, 0);
  return positions;
}

std::vector<double> standing_pose(const scene::Tree& robot, const std::vector<int>& feet) {
  constexpr int steps = 20;
  Posture posture = make_posture(robot, pose_near_zero(robot));
  const double height = posture.com.z() - posture.bounds.min().z();
  if (feet.empty() || height <= 0 || imbalance(posture, feet).norm() < 0.1 * height) return posture.positions;
  for (int step = 0; step < steps; ++step) posture = make_posture(robot, rebalanced(robot, posture, feet));
  return posture.positions;
}

}  // namespace droves::inspection
