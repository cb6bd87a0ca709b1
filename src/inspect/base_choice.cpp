#include "inspect/base_choice.hpp"

#include <algorithm>
#include <cmath>

namespace droves::inspection {
namespace {

double bottom(const Body& body) { return body.bounds.min().z(); }

/// Heights that differ by less are taken for the same [m].
double level_tolerance(const Posture& posture) { return 0.1 * posture.bounds.sizes().z(); }

int joints_to_root(const Posture& posture, const Body& body) {
  return body.parent < 0 ? 0 : 1 + joints_to_root(posture, posture.bodies[body.parent]);
}

/// A balanced body that spins freely near the root. Suspension and steering may come between; a whole arm may not.
bool is_wheel(const scene::Tree& robot, const Posture& posture, const Body& body) {
  if (body.joint < 0 || !body.is_leaf || body.mass == 0 || joints_to_root(posture, body) > 3) return false;
  const scene::Joint& joint = robot.joints[body.joint];
  constexpr double two_turns = 12.6;  // [rad]
  const double off_axis = (body.com - body.origin).cross(body.axis).norm();
  const double gyration_radius = std::sqrt(body.axis.dot(body.inertia * body.axis) / body.mass);
  return joint.kind == scene::JointKind::revolute && joint.upper - joint.lower > two_turns &&
         off_axis <= 0.2 * gyration_radius;
}

/// Fingers may point down too, but they slide, or follow each other, or are all to one side of the centre of mass.
bool has_legs(const scene::Tree& robot, const Posture& posture) {
  if (bottom(posture.bodies.front()) < posture.bounds.min().z() + 2 * level_tolerance(posture)) return false;
  Eigen::AlignedBox3d stance;
  int legs = 0;
  for (const int foot : find_feet(posture)) {
    const scene::Joint& joint = robot.joints[posture.bodies[foot].joint];
    if (joint.mimic || joint.kind == scene::JointKind::prismatic) continue;
    stance.extend(posture.bodies[foot].bounds);
    ++legs;
  }
  if (legs < 2) return false;
  const Eigen::Vector3d under_com(posture.com.x(), posture.com.y(), stance.min().z());
  return stance.exteriorDistance(under_com) < (posture.com.z() - under_com.z()) / 2;
}

double round_up_to_millimetres(double length) { return std::ceil(length * 1000 - 1e-6) / 1000; }

}  // namespace

BaseChoice choose_base(const scene::Tree& robot, const Posture& posture) {
  if (robot.links.front().name == "world") return {false, "the root link is `world`"};
  if (posture.bodies.front().mass == 0) return {false, "the root has no mass"};
  if (robot.joints.empty()) return {true, "it is a single rigid body"};
  const auto spins = [&](const Body& body) { return is_wheel(robot, posture, body); };
  if (std::ranges::count_if(posture.bodies, spins) >= 2) return {true, "it seems to have wheels or rotors"};
  if (has_legs(robot, posture)) return {true, "it seems to stand on legs"};
  return {false, "it seems to have neither legs nor wheels"};
}

std::vector<int> find_feet(const Posture& posture) {
  const double level = posture.bounds.min().z() + level_tolerance(posture);
  std::vector<int> feet;
  std::vector<bool> is_above_foot(posture.bodies.size());
  for (int b = static_cast<int>(posture.bodies.size()) - 1; b > 0; --b) {
    const Body& body = posture.bodies[b];
    const bool is_foot = !is_above_foot[b] && bottom(body) <= level;
    if (is_foot) feet.push_back(b);
    if (is_foot || is_above_foot[b]) is_above_foot[body.parent] = true;
  }
  return feet;
}

double choose_height(const Posture& posture, bool floating) {
  const double size = posture.bounds.sizes().maxCoeff();
  if (floating) return round_up_to_millimetres(0.01 * size - posture.bounds.min().z());

  // The base itself may rest on the ground. What moves, and would start in it, needs room to swing.
  double height = std::max(0.0, -bottom(posture.bodies.front()));
  for (const Body& body : posture.bodies) {
    if (body.joint >= 0 && bottom(body) < 0) height = std::max(height, size / 4 - bottom(body));
  }
  return round_up_to_millimetres(height);
}

}  // namespace droves::inspection
