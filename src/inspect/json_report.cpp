#include "base/json.hpp"
#include "inspect/report.hpp"
#include "robot/triangles.hpp"

// JSON has no infinity, so an absent limit comes out as null.
namespace droves::inspection {
namespace {

Json vector_json(const Eigen::Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

Json quaternion_json(const Eigen::Isometry3d& pose) {
  const Eigen::Quaterniond rotation(pose.linear());
  return {rotation.x(), rotation.y(), rotation.z(), rotation.w()};
}

Json shape_json(const scene::Shape& shape) {
  Json json{{"kind", kind_name(shape)},
            {"size", sizes_of(shape)},
            {"position", vector_json(shape.X_LS.translation())},
            {"orientation", quaternion_json(shape.X_LS)}};
  if (shape.triangles) {
    json["triangles"] = shape.triangles->triangles.size();
  } else if (shape.hull) {
    json["vertices"] = shape.hull->vertices.size();
    json["error"] = shape.hull->error;
  }
  return json;
}

Json link_json(const scene::Tree& tree, const scene::Link& link) {
  const scene::Link* parent = visible_parent(tree, link);
  const Eigen::Matrix3d& I = link.inertia;
  Json shapes = Json::array();
  for (const scene::Shape& shape : link.shapes) shapes.push_back(shape_json(shape));
  return {{"name", link.name},
          {"parent", parent != nullptr ? Json(parent->name) : Json()},
          {"joints", joints_above(tree, link)},
          {"mass", link.mass},
          {"com", vector_json(link.com)},
          {"inertia", {I(0, 0), I(1, 1), I(2, 2), I(0, 1), I(0, 2), I(1, 2)}},
          {"shapes", shapes}};
}

Json mimic_json(const scene::Tree& tree, const std::optional<scene::Mimic>& mimic) {
  if (!mimic) return nullptr;
  return {{"leader", tree.joints[mimic->leader].name}, {"multiplier", mimic->multiplier}, {"offset", mimic->offset}};
}

Json joint_json(const scene::Tree& tree, const scene::Joint& joint) {
  return {{"name", joint.name},
          {"kind", kind_name(joint)},
          {"axis", vector_json(joint.axis)},
          {"lower", joint.lower},
          {"upper", joint.upper},
          {"effort", joint.effort},
          {"velocity_limit", joint.velocity_limit},
          {"damping", joint.damping},
          {"friction", joint.friction},
          {"armature", joint.armature},
          {"stiffness", joint.stiffness},
          {"spring_rest", joint.spring_rest},
          {"kp", joint.kp},
          {"kd", joint.kd},
          {"mimic", mimic_json(tree, joint.mimic)}};
}

Json tree_json(const scene::Tree& tree) {
  Json links = Json::array();
  for (const scene::Link& link : tree.links) {
    if (!link.hidden) links.push_back(link_json(tree, link));
  }
  Json joints = Json::array();
  for (const scene::Joint& joint : tree.joints) joints.push_back(joint_json(tree, joint));
  Json actuators = Json::array();
  for (const auto& [name, joint, command, scale, offset] : tree.actuators)
    actuators.push_back({{"name", name}, {"joint", joint}, {"command", command}, {"scale", scale}, {"offset", offset}});
  return {{"name", tree.name},        {"file", tree.file},        {"base", tree.floating ? "floating" : "fixed"},
          {"dofs", count_dofs(tree)}, {"mass", total_mass(tree)}, {"links", links},
          {"joints", joints},         {"actuators", actuators}};
}

}  // namespace

std::string json_report(const Report& report) {
  Json json{{"robots", Json::array()},
            {"objects", Json::array()},
            {"nq", report.nq},
            {"nv", report.nv},
            {"bytes_per_world", report.bytes_per_world},
            {"warnings", report.warnings}};
  for (const scene::Tree& tree : report.scene.trees) {
    json[tree.is_object ? "objects" : "robots"].push_back(tree_json(tree));
  }
  return json_text(json);
}

}  // namespace droves::inspection
