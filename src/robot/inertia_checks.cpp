#include "robot/inertia_checks.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "base/names.hpp"
#include "base/numbers.hpp"
#include "robot/kinematics.hpp"

namespace droves::scene {
namespace {

/// Spatial inertia about a link's origin, in its axes: angular rows, then linear ones.
using Matrix6 = Eigen::Matrix<double, 6, 6>;
using Vector6 = Eigen::Matrix<double, 6, 1>;

const std::string give_inertia =
    "add an <inertial> to the URDF, or `mass` and `inertia` under the robot's `links` in the config";

Eigen::Matrix3d cross_matrix(const Eigen::Vector3d& p) {
  Eigen::Matrix3d result;
  result << 0, -p.z(), p.y(), p.z(), 0, -p.x(), -p.y(), p.x(), 0;
  return result;
}

/// An inertia given in a frame B, expressed in a frame A.
Matrix6 expressed_in(const Matrix6& inertia_B, const Eigen::Matrix3d& R_AB, const Eigen::Vector3d& p_AB) {
  Matrix6 forces = Matrix6::Zero();
  forces.topLeftCorner<3, 3>() = forces.bottomRightCorner<3, 3>() = R_AB;
  forces.topRightCorner<3, 3>() = cross_matrix(p_AB) * R_AB;
  const Matrix6 half = forces.lazyProduct(inertia_B);
  return half.lazyProduct(forces.transpose());
}

Matrix6 spatial_inertia(const Link& link) {
  Matrix6 central = Matrix6::Zero();
  central.topLeftCorner<3, 3>() = link.inertia;
  central.diagonal().tail<3>().setConstant(link.mass);
  return expressed_in(central, Eigen::Matrix3d::Identity(), link.com);
}

Matrix6 expressed_in_parent(const Matrix6& inertia_L, const Tree& robot, const Link& link) {
  const Eigen::Isometry3d X_PL = pose_in_parent(robot, link, link.joint < 0 ? 0 : robot.joints[link.joint].position);
  return expressed_in(inertia_L, X_PL.linear(), X_PL.translation());
}

/// What a link feels of itself and its descendants when their joints are free (Featherstone's articulated inertia).
struct Articulated {
  Matrix6 inertia;
  Matrix6 gross;  ///< before the nearest joints were freed: the scale of the rounding errors in `inertia`

  /// Frees one motion. Its pivot is also a pivot of the mass matrix, so this returns false if that is singular.
  bool free_motion(const Vector6& motion, double armature) {
    const Vector6 momentum = inertia * motion;
    const double pivot = motion.dot(momentum) + armature;
    if (pivot <= 1e-12 * motion.cwiseAbs2().dot(gross.diagonal())) return false;
    inertia -= momentum * (momentum.transpose() / pivot);
    return true;
  }
};

Vector6 motion_of(const Joint& joint) {
  Vector6 motion = Vector6::Zero();
  motion.segment<3>(joint.kind == JointKind::revolute ? 0 : 3) = joint.axis;
  return motion;
}

/// Links are in depth-first order, so a link's descendants follow it without a gap.
Names subtree_names(const Tree& robot, int top) {
  Names names;
  if (!robot.links[top].hidden) names.push_back(robot.links[top].name);
  for (std::size_t i = top + 1; i < robot.links.size() && robot.links[i].parent >= top; ++i) {
    if (!robot.links[i].hidden) names.push_back(robot.links[i].name);
  }
  return names;
}

/// Keys that give the first of the empty links some inertia.
std::string example_for(const Tree& robot, const std::vector<bool>& is_empty) {
  const Link* first = nullptr;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const Link& link = robot.links[i];
    if (!is_empty[i] || link.hidden) continue;
    if (!link.shapes.empty()) {
      return "`links: {" + quote(link.name) +
             ": {mass: 0.1}}`; a mass alone takes its inertia from the link's collision shapes, and a pattern such as "
             "\"*\" serves many links";
    }
    if (first == nullptr) first = &link;
  }
  return "`links: {" + quote(first != nullptr ? first->name : "*") + ": {mass: 0.1, inertia: [1e-4, 1e-4, 1e-4]}}`";
}

void check_nothing_empty_moves(const Tree& robot) {
  std::vector<bool> carries(robot.links.size());
  for (int i = static_cast<int>(robot.links.size()) - 1; i >= 0; --i) {
    const Link& link = robot.links[i];
    if (link.mass > 0 || link.inertia.trace() > 0) carries[i] = true;
    if (carries[i] && link.parent >= 0) carries[link.parent] = true;
  }
  Names joints;
  Names links;
  int line = 0;
  std::vector<bool> at_fault(robot.links.size());
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const Link& link = robot.links[i];
    at_fault[i] = !carries[i] && (link.parent < 0 ? robot.floating : link.joint >= 0 || at_fault[link.parent]);
    if (!at_fault[i]) continue;
    if (links.empty()) line = link.line;
    if (!link.hidden) links.push_back(link.name);
    if (link.joint >= 0) joints.push_back(robot.joints[link.joint].name);
  }
  if (links.empty()) return;
  Names movers;
  if (at_fault[0]) movers.emplace_back("the floating base");
  if (!joints.empty()) movers.push_back(name_all("joint", joints));
  refuse(place_in(robot.file, line), "there is no mass or inertia in " + name_all("link", links) + ", moved by " +
                                         join(movers) + "; " + give_inertia + ", as in " +
                                         example_for(robot, at_fault));
}

void free_joint(Articulated& body, const Tree& robot, int link) {
  const Joint& joint = robot.joints[robot.links[link].joint];
  if (body.free_motion(motion_of(joint), joint.armature)) return;
  refuse(place_in(robot.file, joint.line), "joint " + quote(joint.name) + " meets no inertia when it moves " +
                                               name_all("link", subtree_names(robot, link)) +
                                               " from the starting pose; give it an `armature`, or " + give_inertia);
}

void free_base(Articulated& body, const Tree& robot) {
  for (int axis = 0; axis < 6; ++axis) {
    if (body.free_motion(Vector6::Unit(axis), 0)) continue;
    const Link& root = robot.links.front();
    refuse(place_in(robot.file, root.line), "the floating base, link " + quote(root.name) +
                                                ", meets no inertia in some direction; set `base: fixed`, or " +
                                                give_inertia);
  }
}

/// In rising order.
Eigen::Vector3d principal_moments(const Eigen::Matrix3d& inertia) {
  return Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(inertia, Eigen::EigenvaluesOnly).eigenvalues();
}

// The margins allow for tensors of rods and plates that were rounded to a few digits, and for those of point masses,
// which are all roundoff.
constexpr double roundoff = 1e-15;  // [kg m^2]
bool has_negative(const Eigen::Vector3d& moments) { return moments[0] < -std::max(1e-6 * moments[2], roundoff); }
bool breaks_triangle(const Eigen::Vector3d& moments) {
  return moments[0] + moments[1] + 2 * roundoff < 0.999 * moments[2];
}

/// The inertia of the rigid body that a link is part of, about that body's centre of mass.
Eigen::Matrix3d inertia_of_welded_body(const Tree& robot, int member) {
  const auto is_welded = [&](int link) { return link > 0 && robot.links[link].joint < 0; };
  int top = member;
  while (is_welded(top)) top = robot.links[top].parent;
  std::vector<Matrix6> sums(robot.links.size(), Matrix6::Zero());
  for (int i = static_cast<int>(robot.links.size()) - 1; i >= top; --i) {
    const Link& link = robot.links[i];
    sums[i] += spatial_inertia(link);
    if (is_welded(i)) sums[link.parent] += expressed_in_parent(sums[i], robot, link);
  }
  const double mass = sums[top](3, 3);
  const Eigen::Matrix3d first_moment = sums[top].topRightCorner<3, 3>();
  Eigen::Matrix3d inertia = sums[top].topLeftCorner<3, 3>();
  if (mass > 0) inertia += first_moment * first_moment / mass;
  return inertia;
}

}  // namespace

void check_inertia_tensors(const Tree& robot, const std::vector<std::string>& places, Warnings& warnings) {
  Names doubted;
  std::string first_place;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const Link& link = robot.links[i];
    const Eigen::Vector3d moments = principal_moments(link.inertia);
    // Makers give frames a token tensor, sometimes an impossible one, which is harmless beside the real body's.
    if (has_negative(moments) && has_negative(principal_moments(inertia_of_welded_body(robot, static_cast<int>(i))))) {
      refuse(places[i], "link " + quote(link.name) + ": the principal moments of inertia are " +
                            join({short_text(moments[0]), short_text(moments[1]), short_text(moments[2])}) +
                            " kg m^2, but none can be negative; correct the tensor, or set `inertia` under the "
                            "robot's `links` in the config");
    }
    if (!has_negative(moments) && !breaks_triangle(moments)) continue;
    if (doubted.empty()) first_place = places[i];
    doubted.push_back(link.name);
  }
  if (doubted.empty()) return;
  warn(warnings, first_place,
       name_all("link", doubted) +
           ": one principal moment of inertia exceeds the sum of the other two, "
           "as in no real body; the inertia is used as given");
}

void check_motions_have_inertia(const Tree& robot) {
  check_nothing_empty_moves(robot);
  std::vector<Articulated> bodies;
  bodies.reserve(robot.links.size());
  for (const Link& link : robot.links) {
    const Matrix6 own = spatial_inertia(link);
    bodies.push_back({own, own});
  }
  for (int i = static_cast<int>(robot.links.size()) - 1; i > 0; --i) {
    const Link& link = robot.links[i];
    Articulated& parent = bodies[link.parent];
    parent.gross += expressed_in_parent(link.joint >= 0 ? bodies[i].inertia : bodies[i].gross, robot, link);
    if (link.joint >= 0) free_joint(bodies[i], robot, i);
    parent.inertia += expressed_in_parent(bodies[i].inertia, robot, link);
  }
  if (robot.floating) free_base(bodies.front(), robot);
}

}  // namespace droves::scene
