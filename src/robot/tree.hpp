#pragma once

#include <Eigen/Geometry>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/joint_coefficients.hpp"
#include "robot/geom.hpp"

// A robot or an object as the user described it: checked, but with nothing merged. Frames: W is the world, L a link,
// P its parent link, S a shape.
namespace droves::scene {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

enum class ShapeKind { sphere, capsule, box, cylinder, hull, ellipsoid };

/// A convex solid, in its shape's frame, with the mesh's scale applied.
struct Hull {
  static constexpr int most_vertices = 256;

  std::vector<Eigen::Vector3d> vertices;  ///< [m]; all are corners
  /// Convex polygons, anticlockwise from outside. Triangles that lie in one plane are merged.
  std::vector<std::vector<int>> faces;
  double error = 0;       ///< how far the mesh reaches outside it, at most [m]
  std::string file{};     ///< the mesh, as messages name it
  int mesh_vertices = 0;  ///< distinct ones in that file
  Eigen::Vector3d mesh_scale = Eigen::Vector3d::Ones();
  int part = 0;  ///< its number, if the mesh is in several convex parts
};

struct Triangles;

struct Shape {
  ShapeKind kind = ShapeKind::sphere;
  /// [m] Sphere: (radius, 0, 0). Capsule: (radius, length between the caps' centres along z, 0). Box and ellipsoid:
  /// full sizes. Cylinder: (radius, length along z, 0). Hull: not used.
  Eigen::Vector3d size = Eigen::Vector3d::Zero();
  Eigen::Isometry3d X_LS = Eigen::Isometry3d::Identity();
  std::shared_ptr<const Hull> hull{};
  /// If there are any, they collide in the place of the hull, which is then only some convex solid around them.
  std::shared_ptr<const Triangles> triangles{};
  std::optional<Geom> geom{};
};

/// A side of a contact. What it leaves unset comes from the other side.
struct Surface {
  std::optional<double> friction;
  std::optional<double> restitution;
  std::optional<double> torsional_friction{};  ///< the largest torque about the normal, over the normal force [m]
  std::optional<double> rolling_friction{};    ///< the same about the tangents [m]
};

enum class JointKind { revolute, prismatic };

/// follower = multiplier * leader + offset.
struct Mimic {
  int leader = 0;  ///< index in Tree::joints; never itself a follower
  double multiplier = 1;
  double offset = 0;
};

struct Interval {
  double lowest = -unlimited;
  double highest = unlimited;
};

/// One degree of freedom and its drive. Units are those of a revolute joint; read m and N for a prismatic one.
struct Joint : kernels::JointCoefficients<double> {
  Joint() : JointCoefficients{} {
    effort = velocity_limit = upper = unlimited;
    lower = -unlimited;
  }

  std::string name;
  int line = 0;  ///< in the robot's file
  JointKind kind = JointKind::revolute;
  Eigen::Vector3d axis = Eigen::Vector3d::UnitX();  ///< unit, in the child link's axes
  double position = 0;                              ///< the starting angle [rad]
  double velocity = 0;                              ///< at the start [rad/s]
  std::optional<double> rest;                       ///< the first target [rad]; unset: the starting angle
  std::optional<Mimic> mimic;
  /// A DC motor's torque falls from this at standstill to 0 at `velocity_limit`; `effort` still caps it [N m].
  double stall_torque = unlimited;
  double delay = 0;                          ///< of its commands, rounded to whole steps [s]
  std::array<Interval, 3> command_ranges{};  ///< of its target, its velocity target and its force
  std::string owner{};  ///< the robot that it came with, if that is attached to this tree; else empty
};

/// How a control of the robot's file becomes a command of a joint: command = scale * control + offset.
struct Actuator {
  std::string name;
  std::string joint;
  std::string command;  ///< `target`, `velocity_target` or `force`
  double scale = 1;
  double offset = 0;
};

struct VisualFiles;

struct Link {
  std::string name;
  int line = 0;     ///< in the robot's file
  int parent = -1;  ///< index in Tree::links, always lower than its own; -1 for the root
  int joint = -1;   ///< index in Tree::joints of the joint that moves it; -1 for the root and for a welded link
  Eigen::Isometry3d X_PL = Eigen::Isometry3d::Identity();  ///< with the joint at 0; the identity for the root
  double mass = 0;                                         ///< [kg]
  Eigen::Vector3d com = Eigen::Vector3d::Zero();           ///< centre of mass in L [m]
  Eigen::Matrix3d inertia = Eigen::Matrix3d::Zero();       ///< about the centre of mass, in L's axes [kg m^2]
  std::vector<Shape> shapes;
  Surface surface;
  std::array<std::optional<double>, 3> color{};  ///< red, green and blue, where the config gives them
  bool hidden = false;                           ///< stands between the joints of one link; users never see it
  std::string owner{};                           ///< as in Joint
  /// Of the robot that it came with; null for an object.
  std::shared_ptr<const VisualFiles> visual_files{};
};

/// Holds a point of one link on a point of another link of the same tree, or of the world. A hinge is two of them.
struct Loop {
  int link = 0;
  int other_link = -1;                                    ///< -1 for the world
  Eigen::Vector3d point = Eigen::Vector3d::Zero();        ///< in the link [m]
  Eigen::Vector3d other_point = Eigen::Vector3d::Zero();  ///< in the other link, or in the world [m]
  std::string anchor{};  ///< the root link of a fixed tree of the same file, which then stands for the world
};

/// A robot with all that is attached to it, or an object. An object has no joints, and its numbers are those for a
/// scale of 1. If it is a plain primitive, the model computes its inertia from the mass and size, as these may vary by
/// world; otherwise the link gives it.
struct Tree {
  std::string name;
  std::string file;  ///< the robot's, or else the config, as messages name it
  bool is_object = false;
  bool is_from_mjcf = false;  ///< even an object then has an inertia of its own, and may have several links
  bool is_mocap = false;      ///< it is fixed, but users may write its pose
  bool floating = true;
  Eigen::Vector3d position = Eigen::Vector3d::Zero();               ///< of the root link's origin [m]
  Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();  ///< unit
  Eigen::Vector3d velocity = Eigen::Vector3d::Zero();               ///< at the start, world axes [m/s]
  Eigen::Vector3d angular_velocity = Eigen::Vector3d::Zero();       ///< at the start, world axes [rad/s]
  /// What the config says of it, if anything.
  std::optional<bool> given_self_collision{};
  double gravity_compensation = 0;  ///< the share of its weight that is lifted off a fixed robot
  /// Depth first, a link's children in the order of their joints in the file; then those of each attached robot.
  std::vector<Link> links;
  std::vector<Joint> joints;  ///< in the order of the links that they move
  std::vector<Loop> loops{};
  std::vector<Actuator> actuators{};
  /// An object's alternatives, of which each world has one; its link is the first. Empty if it has none.
  std::vector<Link> variants{};
  double scale = 1;             ///< of an object's shapes, about its origin
  bool mass_from_size = false;  ///< the object's mass was not given, so it goes with the cube of `scale`
  bool is_scaled_mesh = false;  ///< the config's `scale` is already in the object's hull

  /// An object of the config, with no variants, whose only shape is a primitive at its origin.
  [[nodiscard]] bool is_plain_primitive() const {
    const std::vector<Shape>& shapes = links.front().shapes;
    return is_object && !is_from_mjcf && variants.empty() && shapes.size() == 1 &&
           shapes.front().kind != ShapeKind::hull && shapes.front().X_LS.matrix().isIdentity(0);
  }
  /// Whether its links collide with each other.
  [[nodiscard]] bool collides_with_itself() const { return given_self_collision.value_or(true); }
};

/// The name of the robot or object that a link or a joint came with.
template <class Item>
const std::string& owner_of(const Tree& tree, const Item& item) {
  return item.owner.empty() ? tree.name : item.owner;
}

}  // namespace droves::scene
