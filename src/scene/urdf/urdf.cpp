#include "scene/urdf/urdf.hpp"

#include <algorithm>
#include <cmath>

#include "scene/text/file.hpp"
#include "scene/text/numbers.hpp"
#include "scene/urdf/clean.hpp"
#include "scene/urdf/joints.hpp"
#include "scene/urdf/outline.hpp"
#include "scene/urdf/urdfdom.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

Eigen::Vector3d to_vector(const urdf::Vector3& vector) { return {vector.x, vector.y, vector.z}; }

Eigen::Quaterniond to_quaternion(const urdf::Rotation& rotation) {
  return {rotation.w, rotation.x, rotation.y, rotation.z};
}

Eigen::Isometry3d to_pose(const urdf::Pose& pose) {
  Eigen::Isometry3d result = Eigen::Isometry3d::Identity();
  result.linear() = to_quaternion(pose.rotation).toRotationMatrix();
  result.translation() = to_vector(pose.position);
  return result;
}

/// Files say "no limit" with a huge number.
double to_limit(double value) { return std::abs(value) > range::largest ? std::copysign(unlimited, value) : value; }

double to_positive_limit(double value) { return value > 0 ? to_limit(value) : unlimited; }

Joint to_joint(const urdf::Joint& source, int line) {
  Joint joint;
  joint.name = source.name;
  joint.line = line;
  joint.kind = source.type == urdf::Joint::PRISMATIC ? JointKind::prismatic : JointKind::revolute;
  joint.axis = to_vector(source.axis) / std::hypot(source.axis.x, source.axis.y, source.axis.z);
  if (source.limits) {
    joint.effort = to_positive_limit(source.limits->effort);
    joint.velocity_limit = to_positive_limit(source.limits->velocity);
  }
  if (source.type != urdf::Joint::CONTINUOUS) {
    joint.lower = to_limit(source.limits->lower);
    joint.upper = to_limit(source.limits->upper);
  }
  if (source.dynamics) {
    joint.damping = source.dynamics->damping;
    joint.friction = source.dynamics->friction;
  }
  joint.position = std::clamp(0.0, joint.lower, joint.upper);
  return joint;
}

void set_inertial(Link& link, const urdf::Inertial& source) {
  // The file gives the tensor in the axes of an inertial frame I.
  Eigen::Matrix3d inertia_I;
  inertia_I << source.ixx, source.ixy, source.ixz, source.ixy, source.iyy, source.iyz, source.ixz, source.iyz,
      source.izz;
  const Eigen::Matrix3d R_LI = to_quaternion(source.origin.rotation).toRotationMatrix();
  const Eigen::Matrix3d inertia_L = R_LI * inertia_I * R_LI.transpose();
  link.inertia = (inertia_L + inertia_L.transpose()) / 2;  // rounding leaves the product slightly unsymmetric
  link.mass = source.mass;
  link.com = to_vector(source.origin.position);
}

Shape to_primitive(const urdf::Collision& collision) {
  const urdf::Geometry& geometry = *collision.geometry;
  const Eigen::Isometry3d X_LS = to_pose(collision.origin);
  if (geometry.type == urdf::Geometry::SPHERE) {
    return {ShapeKind::sphere, {static_cast<const urdf::Sphere&>(geometry).radius, 0, 0}, X_LS};
  }
  if (geometry.type == urdf::Geometry::BOX) {
    return {ShapeKind::box, to_vector(static_cast<const urdf::Box&>(geometry).dim), X_LS};
  }
  const auto& cylinder = static_cast<const urdf::Cylinder&>(geometry);
  return {ShapeKind::capsule, {cylinder.radius, cylinder.length, 0}, X_LS};
}

Link to_link(const urdf::Link& source, const XMLElement& element, ShapeOptions options, Urdf& result) {
  Link link;
  link.name = source.name;
  link.line = element.GetLineNum();
  if (source.inertial) set_inertial(link, *source.inertial);
  const XMLElement* collision_element = element.FirstChildElement("collision");
  for (const urdf::CollisionSharedPtr& collision : source.collision_array) {
    const XMLElement& shape = *collision_element->FirstChildElement("geometry")->FirstChildElement();
    const std::string kind = shape.Name();
    if (kind == "mesh" ? !options.skip_meshes : kind == "cylinder" && !options.cylinders_as_capsules) {
      result.unsupported_shapes.push_back({kind == "mesh", link.name, shape.GetLineNum()});
    } else if (kind == "mesh") {
      result.has_skipped_meshes = true;
    } else {
      link.shapes.push_back(to_primitive(*collision));
    }
    collision_element = collision_element->NextSiblingElement("collision");
  }
  return link;
}

/// Drops the root link, which only stands for the world, so that the floating joint's child becomes the base.
void start_at_floating_joint(Tree& tree, Warnings& warnings) {
  const Link& root = tree.links.front();
  if (!root.shapes.empty()) {
    warn(warnings, place_in(tree.file, root.line),
         "link " + quote(root.name) + " stands for the world, above a floating joint, so its shapes are left out");
  }
  tree.links.erase(tree.links.begin());
  for (Link& link : tree.links) --link.parent;
  Eigen::Isometry3d& X_WL = tree.links.front().X_PL;
  tree.floating = true;
  tree.position = X_WL.translation();
  tree.orientation = Eigen::Matrix3d(X_WL.linear());
  X_WL.setIdentity();
}

}  // namespace

Urdf load_urdf(const std::filesystem::path& file, ShapeOptions options, Warnings& warnings, std::string_view place) {
  Urdf result;
  Tree& tree = result.tree;
  tree.file = file.string();
  tinyxml2::XMLDocument document;
  const XMLElement& robot = parse_and_clean(read_text_file(file, place), tree.file, document, warnings);
  const std::vector<OutlineEntry> outline = outline_tree(robot, tree.file);
  check_joints(outline, tree.file, warnings);
  const auto model = read_with_urdfdom(robot, tree.file);

  const char* name = robot.Attribute("name");
  tree.name = name != nullptr && *name != '\0' ? name : file.stem().string();
  for (const OutlineEntry& entry : outline) {
    const urdf::Link& source = *model->links_.at(entry.link->Attribute("name"));
    Link& link = tree.links.emplace_back(to_link(source, *entry.link, options, result));
    if (entry.joint == nullptr) continue;
    const urdf::Joint& joint = *source.parent_joint;
    link.parent = entry.parent;
    link.X_PL = to_pose(joint.parent_to_joint_origin_transform);
    if (joint.type == urdf::Joint::FLOATING) {
      result.has_floating_joint = true;
    } else if (joint.type != urdf::Joint::FIXED) {
      link.joint = static_cast<int>(tree.joints.size());
      tree.joints.push_back(to_joint(joint, entry.joint->GetLineNum()));
    }
  }
  tree.floating = tree.links.front().name != "world";
  if (result.has_floating_joint) start_at_floating_joint(tree, warnings);
  return result;
}

}  // namespace droves::scene
