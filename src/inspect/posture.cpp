#include "inspect/posture.hpp"

#include <algorithm>
#include <cmath>

#include "robot/kinematics.hpp"

namespace droves::inspection {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector3d;

/// How far the shape reaches from its origin along a unit `direction` in its own frame.
double reach(const scene::Shape& shape, const Vector3d& direction) {
  const double along_z = shape.size.y() / 2 * std::abs(direction.z());
  switch (shape.kind) {
    case scene::ShapeKind::sphere:
      return shape.size.x();
    case scene::ShapeKind::capsule:
      return shape.size.x() + along_z;
    case scene::ShapeKind::cylinder:
      return shape.size.x() * direction.head<2>().norm() + along_z;
    case scene::ShapeKind::box:
      return shape.size.dot(direction.cwiseAbs()) / 2;
    case scene::ShapeKind::ellipsoid:
      return shape.size.cwiseProduct(direction).norm() / 2;
    case scene::ShapeKind::hull:
      break;
  }
  double farthest = -scene::unlimited;
  for (const Vector3d& vertex : shape.hull->vertices) farthest = std::max(farthest, vertex.dot(direction));
  return farthest;
}

Eigen::AlignedBox3d bounds_of(const scene::Shape& shape, const Isometry3d& X_WS) {
  Eigen::AlignedBox3d box(X_WS.translation());
  for (int axis = 0; axis < 3; ++axis) {
    const Vector3d direction = X_WS.linear().row(axis);
    box.min()[axis] -= reach(shape, -direction);
    box.max()[axis] += reach(shape, direction);
  }
  return box;
}

/// Two masses about their common centre have their own inertias, and that of the reduced mass at their distance.
void add_mass(Body& body, const scene::Link& link, const Isometry3d& X_WL) {
  body.inertia += X_WL.linear() * link.inertia * X_WL.linear().transpose();
  if (link.mass == 0) return;
  const Vector3d apart = X_WL * link.com - body.com;
  const double share = link.mass / (body.mass + link.mass);
  body.inertia += body.mass * share * (apart.squaredNorm() * Eigen::Matrix3d::Identity() - apart * apart.transpose());
  body.com += share * apart;
  body.mass += link.mass;
}

std::vector<Body> make_bodies(const scene::Tree& robot, const std::vector<double>& positions) {
  std::vector<Body> bodies(1);
  std::vector<int> body_of(robot.links.size());
  const std::vector<Isometry3d> X_WL = scene::link_poses(robot, Isometry3d(robot.orientation), positions);
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const scene::Link& link = robot.links[i];
    if (link.parent >= 0) body_of[i] = body_of[link.parent];
    if (link.joint >= 0) {
      const scene::Joint& joint = robot.joints[link.joint];
      bodies[body_of[i]].is_leaf = false;
      Body& added = bodies.emplace_back();
      added.parent = body_of[i];
      added.joint = link.joint;
      added.origin = X_WL[i].translation();
      added.axis = X_WL[i].linear() * joint.axis;
      body_of[i] = static_cast<int>(bodies.size()) - 1;
    }
    Body& body = bodies[body_of[i]];
    add_mass(body, link, X_WL[i]);
    for (const scene::Shape& shape : link.shapes) {
      body.bounds.extend(body.shapes.emplace_back(bounds_of(shape, X_WL[i] * shape.X_LS)));
    }
  }

  std::vector<Eigen::AlignedBox3d> origins(bodies.size());
  for (std::size_t i = 0; i < robot.links.size(); ++i) origins[body_of[i]].extend(X_WL[i].translation());
  for (std::size_t b = 0; b < bodies.size(); ++b) {
    if (bodies[b].bounds.isEmpty()) bodies[b].bounds = origins[b];
  }
  return bodies;
}

}  // namespace

Posture make_posture(const scene::Tree& robot, std::vector<double> positions) {
  scene::follow_leaders(robot, positions);
  Posture posture;
  posture.bodies = make_bodies(robot, positions);
  posture.positions = std::move(positions);
  for (const Body& body : posture.bodies) {
    posture.mass += body.mass;
    posture.com += body.mass * body.com;
    posture.bounds.extend(body.bounds);
  }
  if (posture.mass > 0) posture.com /= posture.mass;
  return posture;
}

}  // namespace droves::inspection
