#pragma once

#include <Eigen/Geometry>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// A robot or an object as the user described it: checked, but with nothing merged. Frames: W is the world, L a link,
// P its parent link, S a shape.
namespace droves::scene {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

enum class ShapeKind { sphere, capsule, box, cylinder, hull };

/// A convex solid, in its shape's frame, with the mesh's scale applied.
struct Hull {
  static constexpr int most_vertices = 256;

  std::vector<Eigen::Vector3d> vertices;  ///< [m]; all are corners
  /// Convex polygons, anticlockwise from outside. Triangles that lie in one plane are merged.
  std::vector<std::vector<int>> faces;
  double error = 0;       ///< how far the mesh reaches outside it, at most [m]
  std::string file{};     ///< the mesh, as messages name it
  int mesh_vertices = 0;  ///< distinct ones in that file
};

struct Shape {
  ShapeKind kind = ShapeKind::sphere;
  /// [m] Sphere: (radius, 0, 0). Capsule: (radius, length between the caps' centres along z, 0). Box: full sizes.
  /// Cylinder: (radius, length along z, 0). Hull: not used.
  Eigen::Vector3d size = Eigen::Vector3d::Zero();
  Eigen::Isometry3d X_LS = Eigen::Isometry3d::Identity();
  std::shared_ptr<const Hull> hull{};
};

/// A side of a contact. What it leaves unset comes from the other side.
struct Surface {
  std::optional<double> friction;
  std::optional<double> restitution;
};

enum class JointKind { revolute, prismatic };

/// follower = multiplier * leader + offset.
struct Mimic {
  int leader = 0;  ///< index in Tree::joints; never itself a follower
  double multiplier = 1;
  double offset = 0;
};

/// One degree of freedom and its drive. Units are those of a revolute joint; read m and N for a prismatic one.
struct Joint {
  std::string name;
  int line = 0;  ///< in the URDF
  JointKind kind = JointKind::revolute;
  Eigen::Vector3d axis = Eigen::Vector3d::UnitX();  ///< unit, in the child link's axes
  double lower = -unlimited;                        ///< [rad]
  double upper = unlimited;                         ///< [rad]
  double effort = unlimited;                        ///< [N m]
  double velocity_limit = unlimited;                ///< [rad/s]
  double damping = 0;                               ///< [N m s/rad]
  double friction = 0;                              ///< [N m]
  double kp = 0;                                    ///< [N m/rad]
  double kd = 0;                                    ///< [N m s/rad]
  double armature = 0;                              ///< [kg m^2]
  double position = 0;                              ///< the starting angle [rad]
  std::optional<double> rest;                       ///< the first target [rad]; unset: the starting angle
  std::optional<Mimic> mimic;
};

struct Link {
  std::string name;
  int line = 0;     ///< in the URDF
  int parent = -1;  ///< index in Tree::links, always lower than its own; -1 for the root
  int joint = -1;   ///< index in Tree::joints of the joint that moves it; -1 for the root and for a welded link
  Eigen::Isometry3d X_PL = Eigen::Isometry3d::Identity();  ///< with the joint at 0; the identity for the root
  double mass = 0;                                         ///< [kg]
  Eigen::Vector3d com = Eigen::Vector3d::Zero();           ///< centre of mass in L [m]
  Eigen::Matrix3d inertia = Eigen::Matrix3d::Zero();       ///< about the centre of mass, in L's axes [kg m^2]
  std::vector<Shape> shapes;
  Surface surface;
  bool hidden = false;  ///< stands between the parts of a planar or floating joint; users never see it
};

/// A robot, or an object: one link with one shape at its origin, whose inertia is that of the solid shape. For a
/// primitive the model computes it from the mass and size, as these may vary by world; for a hull the link gives it.
struct Tree {
  std::string name;
  std::string file;  ///< the URDF, or for an object the config, as messages name it
  bool is_object = false;
  bool floating = true;
  Eigen::Vector3d position = Eigen::Vector3d::Zero();               ///< of the root link's origin [m]
  Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();  ///< unit
  Eigen::Vector3d velocity = Eigen::Vector3d::Zero();               ///< at the start, world axes [m/s]
  Eigen::Vector3d angular_velocity = Eigen::Vector3d::Zero();       ///< at the start, world axes [rad/s]
  std::vector<Link> links;    ///< depth first, a link's children in the order of their joints in the file
  std::vector<Joint> joints;  ///< in the order of the links that they move
};

}  // namespace droves::scene
