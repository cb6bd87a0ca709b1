#include "inspect/report.hpp"

#include "droves/inspect.hpp"
#include "droves/simulator.hpp"
#include "inspect/load.hpp"

namespace droves {
namespace inspection {

double total_mass(const scene::Tree& tree) {
  double mass = 0;
  for (const scene::Link& link : tree.links) mass += link.mass;
  return mass;
}

int count_dofs(const scene::Tree& tree) { return static_cast<int>(tree.joints.size()) + (tree.floating ? 6 : 0); }

const scene::Link* visible_parent(const scene::Tree& tree, const scene::Link& link) {
  if (link.parent < 0) return nullptr;
  const scene::Link& parent = tree.links[link.parent];
  return parent.hidden ? visible_parent(tree, parent) : &parent;
}

std::vector<std::string> joints_above(const scene::Tree& tree, const scene::Link& link) {
  std::vector<std::string> names;
  if (link.parent >= 0 && tree.links[link.parent].hidden) names = joints_above(tree, tree.links[link.parent]);
  if (link.joint >= 0) names.push_back(tree.joints[link.joint].name);
  return names;
}

std::string kind_name(const scene::Joint& joint) {
  if (joint.kind == scene::JointKind::prismatic) return "prismatic";
  return joint.lower == -scene::unlimited && joint.upper == scene::unlimited ? "continuous" : "revolute";
}

std::string kind_name(const scene::Shape& shape) {
  switch (shape.kind) {
    case scene::ShapeKind::sphere:
      return "sphere";
    case scene::ShapeKind::capsule:
      return "capsule";
    case scene::ShapeKind::box:
      return "box";
    case scene::ShapeKind::cylinder:
      return "cylinder";
    case scene::ShapeKind::ellipsoid:
      return "ellipsoid";
    case scene::ShapeKind::hull:
      break;
  }
  return shape.triangles ? "triangles" : "hull";
}

std::vector<double> sizes_of(const scene::Shape& shape) {
  switch (shape.kind) {
    case scene::ShapeKind::sphere:
      return {shape.size.x()};
    case scene::ShapeKind::capsule:
    case scene::ShapeKind::cylinder:
      return {shape.size.x(), shape.size.y()};
    case scene::ShapeKind::box:
    case scene::ShapeKind::ellipsoid:
      return {shape.size.x(), shape.size.y(), shape.size.z()};
    case scene::ShapeKind::hull:
      break;
  }
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& vertex : shape.hull->vertices) box.extend(vertex);
  return {box.sizes().x(), box.sizes().y(), box.sizes().z()};
}

}  // namespace inspection

std::string inspect(const std::filesystem::path& file, ReportFormat format, const ModelOptions& options) {
  using namespace inspection;
  const Loaded loaded = is_config_file(file) ? load_config(file, options) : load_robot(file, options);
  const Simulator simulator(loaded.config, {.worlds = 1, .device = "cpu", .threads = 1});
  const Report report{.scene = loaded.config.scene(),
                      .warnings = loaded.warnings,
                      .nq = simulator.q().shape().back(),
                      .nv = simulator.v().shape().back(),
                      .bytes_per_world = simulator.bytes_per_world()};
  return format == ReportFormat::json ? json_report(report) : text_report(report);
}

}  // namespace droves
