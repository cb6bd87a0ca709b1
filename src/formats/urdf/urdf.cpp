#include "formats/urdf/urdf.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/file.hpp"
#include "base/numbers.hpp"
#include "formats/urdf/clean.hpp"
#include "formats/urdf/compound.hpp"
#include "formats/urdf/expand.hpp"
#include "formats/urdf/formats.hpp"
#include "formats/urdf/joints.hpp"
#include "formats/urdf/mimics.hpp"
#include "formats/urdf/outline.hpp"
#include "formats/urdf/urdfdom.hpp"
#include "formats/urdf/xacro.hpp"
#include "formats/xml.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

Eigen::Vector3d to_vector(const urdf::Vector3& vector) { return {vector.x, vector.y, vector.z}; }

/// `owner` is the element whose <origin> it is.
Eigen::Isometry3d to_pose(const urdf::Pose& pose, const XMLElement& owner) {
  Eigen::Quaterniond turn(pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z);
  const XMLElement* origin = owner.FirstChildElement("origin");
  if (origin != nullptr && origin->Attribute("quat_xyzw") != nullptr) turn = quaternion_in(*origin).normalized();
  Eigen::Isometry3d result = Eigen::Isometry3d::Identity();
  result.linear() = turn.toRotationMatrix();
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
  if (source.type != urdf::Joint::FLOATING) {
    joint.axis = to_vector(source.axis) / std::hypot(source.axis.x, source.axis.y, source.axis.z);
  }
  if (source.limits) {
    joint.effort = to_positive_limit(source.limits->effort);
    joint.velocity_limit = to_positive_limit(source.limits->velocity);
  }
  if (source.type == urdf::Joint::REVOLUTE || source.type == urdf::Joint::PRISMATIC) {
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

void set_inertial(Link& link, const urdf::Inertial& source, const XMLElement& inertial) {
  // The file gives the tensor in the axes of an inertial frame I.
  Eigen::Matrix3d inertia_I;
  inertia_I << source.ixx, source.ixy, source.ixz, source.ixy, source.iyy, source.iyz, source.ixz, source.iyz,
      source.izz;
  const Eigen::Matrix3d R_LI = to_pose(source.origin, inertial).linear();
  const Eigen::Matrix3d inertia_L = R_LI * inertia_I * R_LI.transpose();
  link.inertia = (inertia_L + inertia_L.transpose()) / 2;  // rounding leaves the product slightly unsymmetric
  link.mass = source.mass;
  link.com = to_vector(source.origin.position);
}

/// `element` tells a capsule from a cylinder, which urdfdom cannot.
ShapeSource to_shape(const urdf::Collision& collision, const XMLElement& element, const std::string& file) {
  const urdf::Geometry& geometry = *collision.geometry;
  const Eigen::Isometry3d X_LS = to_pose(collision.origin, *element.Parent()->Parent()->ToElement());
  if (geometry.type == urdf::Geometry::SPHERE) {
    return {{ShapeKind::sphere, {static_cast<const urdf::Sphere&>(geometry).radius, 0, 0}, X_LS}};
  }
  if (geometry.type == urdf::Geometry::BOX) {
    return {{ShapeKind::box, to_vector(static_cast<const urdf::Box&>(geometry).dim), X_LS}};
  }
  if (geometry.type == urdf::Geometry::MESH) {
    return {{.kind = ShapeKind::hull, .X_LS = X_LS},
            element.Attribute("filename"),
            to_vector(static_cast<const urdf::Mesh&>(geometry).scale),
            place_in(file, element.GetLineNum()),
            attribute(element, "fault")};
  }
  const auto& cylinder = static_cast<const urdf::Cylinder&>(geometry);
  const ShapeKind kind = element.Name() == std::string("capsule") ? ShapeKind::capsule : ShapeKind::cylinder;
  return {{kind, {cylinder.radius, cylinder.length, 0}, X_LS}};
}

ShapeSources to_shapes(const urdf::Link& source, const XMLElement& link, const std::string& file) {
  ShapeSources shapes;
  const XMLElement* element = link.FirstChildElement("collision");
  for (const urdf::CollisionSharedPtr& collision : source.collision_array) {
    shapes.push_back(to_shape(*collision, *element->FirstChildElement("geometry")->FirstChildElement(), file));
    element = element->NextSiblingElement("collision");
  }
  return shapes;
}

/// The joints with one degree of freedom that a URDF joint stands for.
std::vector<Joint> parts_of(const urdf::Joint& source, int line, const urdf::ModelInterface& model,
                            const std::string& file) {
  if (source.type == urdf::Joint::FIXED) return {};
  const Joint whole = to_joint(source, line);
  if (source.type != urdf::Joint::PLANAR && source.type != urdf::Joint::FLOATING) return {whole};
  std::vector<Joint> parts = source.type == urdf::Joint::PLANAR ? planar_parts(whole) : floating_parts(whole);
  for (const Joint& part : parts) {
    if (!model.joints_.contains(part.name)) continue;
    refuse(place_in(file, line), "joint " + quote(whole.name) + " becomes " + name_all("joint", names_of(parts)) +
                                     ", but there is already a joint " + quote(part.name) + "; rename one");
  }
  return parts;
}

/// Appends a link behind the joints that move it, with a hidden link between each two of them.
void append_link(Link link, const std::vector<Joint>& joints, Tree& tree) {
  for (const Joint& joint : joints) {
    link.joint = static_cast<int>(tree.joints.size());
    tree.joints.push_back(joint);
    if (&joint == &joints.back()) break;
    Link& between = tree.links.emplace_back();
    between.name = link.name + " behind " + joint.name;
    between.line = link.line;
    between.hidden = true;
    between.joint = link.joint;
    between.parent = std::exchange(link.parent, static_cast<int>(tree.links.size()) - 1);
    between.X_PL = std::exchange(link.X_PL, Eigen::Isometry3d::Identity());
  }
  tree.links.push_back(std::move(link));
}

bool hangs_on_floating_joint(const std::vector<OutlineEntry>& outline) {
  const auto is_on_root = [](const OutlineEntry& entry) { return entry.parent == 0; };
  return std::count_if(outline.begin(), outline.end(), is_on_root) == 1 &&
         outline[1].joint->Attribute("type", "floating") != nullptr;
}

void build_tree(const std::vector<OutlineEntry>& outline, const urdf::ModelInterface& model, RobotDescription& result) {
  Tree& tree = result.tree;
  std::vector<int> link_of_entry;
  for (const OutlineEntry& entry : outline) {
    const urdf::Link& source = *model.links_.at(entry.link->Attribute("name"));
    Link link;
    link.name = source.name;
    link.line = entry.link->GetLineNum();
    if (source.inertial) set_inertial(link, *source.inertial, *entry.link->FirstChildElement("inertial"));
    std::vector<Joint> joints;
    if (entry.joint != nullptr) {
      link.parent = link_of_entry[entry.parent];
      link.X_PL = to_pose(source.parent_joint->parent_to_joint_origin_transform, *entry.joint);
      const bool is_base = result.has_floating_joint && entry.parent == 0;
      if (!is_base) joints = parts_of(*source.parent_joint, entry.joint->GetLineNum(), model, tree.file);
    }
    append_link(std::move(link), joints, tree);
    link_of_entry.push_back(static_cast<int>(tree.links.size()) - 1);
    result.shapes.resize(tree.links.size());
    result.shapes.back() = to_shapes(source, *entry.link, tree.file);
  }
}

/// Drops the root link, which only stands for the world, so that the floating joint's child becomes the base.
void start_at_floating_joint(RobotDescription& urdf, Warnings& warnings) {
  Tree& tree = urdf.tree;
  const Link& root = tree.links.front();
  if (root.mass > 0 || !urdf.shapes.front().empty()) {
    warn(warnings, place_in(tree.file, root.line),
         "link " + quote(root.name) +
             " stands for the world, above a floating joint, so its mass and shapes are left out");
  }
  tree.links.erase(tree.links.begin());
  urdf.shapes.erase(urdf.shapes.begin());
  for (Link& link : tree.links) --link.parent;
  Eigen::Isometry3d& X_WL = tree.links.front().X_PL;
  tree.floating = true;
  tree.position = X_WL.translation();
  tree.orientation = Eigen::Matrix3d(X_WL.linear());
  X_WL.setIdentity();
}

/// `name_of_file` is for messages.
RobotDescription describe(const std::string& text, const std::filesystem::path& file, const std::string& name_of_file,
                          Warnings& warnings) {
  RobotDescription result;
  Tree& tree = result.tree;
  tree.file = name_of_file;
  tinyxml2::XMLDocument document;
  const XMLElement& robot = parse_and_clean(text, tree.file, document, warnings);
  const std::vector<OutlineEntry> outline = outline_tree(robot, tree.file);
  check_joints(outline, tree.file, warnings);

  const char* name = robot.Attribute("name");
  tree.name = name != nullptr && *name != '\0' ? name : file.stem().string();
  expect_decoded(tree.name, place_in(tree.file, robot.GetLineNum()));
  result.has_floating_joint = hangs_on_floating_joint(outline);
  build_tree(outline, *read_with_urdfdom(robot, tree.file), result);
  read_mimics(outline, tree, warnings);
  tree.floating = tree.links.front().name != "world";
  if (result.has_floating_joint) start_at_floating_joint(result, warnings);
  return result;
}

void move_meshes(XMLElement& element, const std::function<std::string(const std::string&)>& move) {
  if (element.Name() == std::string("mesh") && element.Attribute("filename") != nullptr)
    element.SetAttribute("filename", move(element.Attribute("filename")).c_str());
  for (XMLElement* child = element.FirstChildElement(); child != nullptr; child = child->NextSiblingElement())
    move_meshes(*child, move);
}

}  // namespace

RobotDescription read_urdf(const RobotFile& file, Warnings& warnings) {
  const std::string bytes = read_file(file.path, file.place);
  check_not_usd(file.path, bytes);
  const std::string text = decode_xml(bytes);
  if (text.find('\0') != std::string::npos) refuse(file.path.string(), "it is not text; save it as UTF-8");
  // A plain URDF often has some xacro left over that means nothing, and must load without Python.
  if (!file.arguments && lower_case(file.path.extension()) != ".xacro") {
    const std::size_t earlier = warnings.size();
    try {
      return describe(text, file.path, file.path, warnings);
    } catch (const NeedsExpanding&) {
      warnings.resize(earlier);
    }
  }
  std::string expanded = expand_xacro(file);
  RobotDescription described = describe(expanded, file.path, file.path.string() + " (expanded)", warnings);
  described.expanded = std::move(expanded);
  return described;
}

std::string converted_urdf(const RobotFile& file, const MoveMesh& move_mesh) {
  Warnings already_given;
  const RobotDescription described = read_urdf(file, already_given);
  const std::string text =
      described.expanded.empty() ? decode_xml(read_file(file.path, file.place)) : described.expanded;
  tinyxml2::XMLDocument document;
  document.Parse(text.data(), text.size());
  XMLElement& robot = *document.RootElement();
  robot.SetAttribute("name", described.tree.name.c_str());  // which may have been the file's
  const std::filesystem::path folder = mesh_folder_of(file.path, described);
  move_meshes(robot, [&](const std::string& address) { return move_mesh(address, folder); });
  tinyxml2::XMLPrinter printer;
  robot.Accept(&printer);
  return printer.CStr();
}

}  // namespace droves::scene
