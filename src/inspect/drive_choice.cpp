#include "inspect/drive_choice.hpp"

#include <algorithm>
#include <cmath>

namespace droves::inspection {
namespace {

constexpr double gravity = 9.81;  // [m/s^2]

/// What a drive has to move and to hold.
struct Burden {
  double inertia = 0;  ///< [kg m^2]
  double load = 0;     ///< [N m]
};

/// How fast `joint` moves for each unit of the speed of `driven`.
double gear_ratio(const scene::Tree& robot, int joint, int driven) {
  if (joint == driven) return 1;
  const std::optional<scene::Mimic>& mimic = robot.joints[joint].mimic;
  return mimic && mimic->leader == driven ? mimic->multiplier : 0;
}

/// The bodies beyond the joint and beyond its followers. Their weight is taken to pull the worst way.
Burden burden_of_limb(const scene::Tree& robot, const Posture& posture, int driven) {
  struct Motion {
    Eigen::Vector3d linear = Eigen::Vector3d::Zero();  ///< of the point at the root's origin
    Eigen::Vector3d angular = Eigen::Vector3d::Zero();
  };
  Burden burden;
  std::vector<Motion> motions(posture.bodies.size());
  for (std::size_t b = 1; b < posture.bodies.size(); ++b) {
    const Body& body = posture.bodies[b];
    const Eigen::Vector3d rate = gear_ratio(robot, body.joint, driven) * body.axis;
    Motion& motion = motions[b] = motions[body.parent];
    if (robot.joints[body.joint].kind == scene::JointKind::prismatic) {
      motion.linear += rate;
    } else {
      motion.linear += body.origin.cross(rate);
      motion.angular += rate;
    }
    const double speed = (motion.linear + motion.angular.cross(body.com)).norm();
    burden.inertia += body.mass * speed * speed + motion.angular.dot(body.inertia * motion.angular);
    burden.load += body.mass * gravity * speed;
  }
  return burden;
}

/// The joint's share of the whole robot, if it is in a leg or a wheel. A leg is bent at about half its height.
Burden burden_of_stance(const scene::Tree& robot, const Posture& posture, const std::vector<int>& feet, int driven) {
  double mass = 0;
  for (const int foot : feet) {
    for (int b = foot; b > 0; b = posture.bodies[b].parent) {
      if (posture.bodies[b].joint == driven) mass += posture.mass / static_cast<double>(feet.size());
    }
  }
  const bool slides = robot.joints[driven].kind == scene::JointKind::prismatic;
  const double lever = slides ? 1 : std::max(0.0, posture.com.z() - posture.bounds.min().z()) / 2;
  return {mass * lever * lever, mass * gravity * lever};
}

/// How far a joint may give under its load [rad or m].
double allowed_sag(const scene::Joint& joint) {
  const double sag = joint.kind == scene::JointKind::prismatic ? 0.01 : 0.1;
  const double travel = joint.upper - joint.lower;
  return travel > 0 ? std::min(sag, travel / 10) : sag;
}

double needed_stiffness(const scene::Joint& joint, Burden limb, Burden stance) {
  constexpr double frequency = 20;  // [rad/s]: settles in a quarter of a second
  const double to_hold = (std::max(limb.load, stance.load) + joint.friction) / allowed_sag(joint);
  const double to_follow = std::max(limb.inertia * frequency * frequency, joint.damping * frequency / 2);
  return std::max(to_hold, to_follow);
}

/// A roll joint or a fingertip bears little in the starting pose, but much of its neighbours' load in others.
void share_stiffness(const scene::Tree& robot, const Posture& posture, Drives& drives) {
  constexpr double least_share = 1.0 / 3;
  const auto share = [&](const Body& body) {
    const int above = body.parent > 0 ? posture.bodies[body.parent].joint : -1;
    if (above < 0 || robot.joints[above].kind != robot.joints[body.joint].kind) return;
    std::optional<DriveChoice>& inner = drives[above];
    std::optional<DriveChoice>& outer = drives[body.joint];
    if (!inner || !outer) return;
    inner->kp = std::max(inner->kp, least_share * outer->kp);
    outer->kp = std::max(outer->kp, least_share * inner->kp);
  };
  std::for_each(posture.bodies.rbegin(), posture.bodies.rend(), share);
  std::for_each(posture.bodies.begin(), posture.bodies.end(), share);
}

DriveChoice complete_drive(const scene::Joint& joint, double stiffness, Burden limb, Burden stance, double timestep) {
  constexpr double rotor_share = 0.05;
  // A stiffer drive would reach its effort limit at errors too small to matter, and act like a switch.
  const double kp = std::min(stiffness, 2 * joint.effort / allowed_sag(joint));
  // With kp h^2 of inertia, even a light foot or fingertip takes several steps to swing.
  const double armature = std::max(rotor_share * limb.inertia, kp * timestep * timestep);
  // A leg swings only itself in the air and the robot on the ground; the geometric mean is fair to both.
  const double in_the_air = limb.inertia + armature;
  const double inertia = std::sqrt(in_the_air * std::max(in_the_air, stance.inertia));
  return {kp, std::max(0.0, 2 * std::sqrt(kp * inertia) - joint.damping), armature};
}

/// If a file has actuators, they say which joints are driven, and its servos keep their own gains.
bool needs_gains(const scene::Tree& robot, const scene::Link& link) {
  const scene::Joint& joint = robot.joints[link.joint];
  if (joint.mimic) return false;
  if (!robot.is_from_mjcf) return !link.hidden && !robot.links[link.parent].hidden;
  return joint.kp == 0 && joint.kd == 0 &&
         (robot.actuators.empty() || std::ranges::count(robot.actuators, joint.name, &scene::Actuator::joint) > 0);
}

}  // namespace

Drives choose_drives(const scene::Tree& robot, const Posture& posture, const std::vector<int>& feet, double timestep) {
  Drives drives(robot.joints.size());
  std::vector<Burden> limbs(drives.size());
  std::vector<Burden> stances(drives.size());
  for (const scene::Link& link : robot.links) {
    const int j = link.joint;
    if (j < 0 || !needs_gains(robot, link)) continue;
    limbs[j] = burden_of_limb(robot, posture, j);
    stances[j] = burden_of_stance(robot, posture, feet, j);
    drives[j] = DriveChoice{.kp = needed_stiffness(robot.joints[j], limbs[j], stances[j])};
  }
  share_stiffness(robot, posture, drives);
  for (std::size_t j = 0; j < drives.size(); ++j) {
    if (auto& drive = drives[j]) drive = complete_drive(robot.joints[j], drive->kp, limbs[j], stances[j], timestep);
  }
  return drives;
}

double choose_control_scale(const scene::Tree& robot, const Drives& drives, const std::vector<int>& feet) {
  const double widest = feet.empty() ? 0.25 : 0.1;
  std::vector<double> half_travels;
  for (std::size_t j = 0; j < drives.size(); ++j) {
    if (drives[j] || robot.joints[j].kp > 0)
      half_travels.push_back((robot.joints[j].upper - robot.joints[j].lower) / 2);
  }
  if (half_travels.empty()) return widest;
  // One number serves all joints. The median suits a gripper on its own, and does not still the arm that carries one.
  std::ranges::sort(half_travels);
  return std::min(widest, half_travels[half_travels.size() / 2]);
}

}  // namespace droves::inspection
