#include <algorithm>
#include <cmath>

#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "inspect/report.hpp"
#include "robot/triangles.hpp"

namespace droves::inspection {
namespace {

using Row = std::vector<std::string>;

/// In characters: UTF-8's continuation bytes take no room.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return byte < 0x80 || byte >= 0xc0; });
}

/// The first row is the heading, and a table without another row is left out.
std::string table(const std::vector<Row>& rows) {
  if (rows.size() < 2) return "";
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = "\n";
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += row[i] + std::string(widths[i] + 2 - width_of(row[i]), ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string numbers(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : " ") + short_text(value == 0 ? 0 : value);
  return text;
}

std::string numbers(const Eigen::Vector3d& vector) { return numbers(std::vector{vector.x(), vector.y(), vector.z()}); }

std::string limit(double value) { return std::isfinite(value) ? short_text(value) : "none"; }

std::string link_table(const scene::Tree& tree) {
  std::vector<Row> rows{{"link", "moved by", "mass [kg]"}};
  std::vector<std::size_t> depths(tree.links.size());
  for (std::size_t i = 0; i < tree.links.size(); ++i) {
    const scene::Link& link = tree.links[i];
    if (link.parent >= 0) depths[i] = depths[link.parent] + (link.hidden ? 0 : 1);
    if (link.hidden) continue;
    const std::vector<std::string> joints = joints_above(tree, link);
    const std::string otherwise = link.parent >= 0 ? "(welded)" : tree.floating ? "(floating)" : "(fixed)";
    rows.push_back({std::string(2 * depths[i], ' ') + link.name, joints.empty() ? otherwise : join(joints),
                    short_text(link.mass)});
  }
  return table(rows);
}

std::string mimic_text(const scene::Tree& tree, const scene::Mimic& mimic) {
  const std::string offset = (mimic.offset < 0 ? " - " : " + ") + short_text(std::abs(mimic.offset));
  return short_text(mimic.multiplier) + " x " + tree.joints[mimic.leader].name + (mimic.offset == 0 ? "" : offset);
}

std::string joint_table(const scene::Tree& tree) {
  std::vector<Row> rows{{"joint", "kind", "axis", "lower", "upper", "effort", "velocity", "mimic"}};
  for (const scene::Joint& joint : tree.joints) {
    rows.push_back({joint.name, kind_name(joint), numbers(joint.axis), limit(joint.lower), limit(joint.upper),
                    limit(joint.effort), limit(joint.velocity_limit),
                    joint.mimic ? mimic_text(tree, *joint.mimic) : ""});
  }
  return table(rows);
}

std::string actuator_table(const scene::Tree& tree) {
  std::vector<Row> rows{{"actuator", "joint", "command", "scale", "offset"}};
  for (const auto& [name, joint, command, scale, offset] : tree.actuators)
    rows.push_back({name, joint, command, short_text(scale), short_text(offset)});
  return rows.size() > 1 ? table(rows) : "";
}

std::string hull_text(const scene::Hull& hull) {
  return std::to_string(hull.vertices.size()) + " vertices, error " + short_text(std::ceil(hull.error * 1e5) / 100) +
         " mm";
}

std::string shape_table(const scene::Tree& tree) {
  std::vector<Row> rows{{"shape of", "kind", "size [m]", "position [m]", "mesh"}};
  for (const scene::Link& link : tree.links) {
    for (const scene::Shape& shape : link.shapes) {
      rows.push_back({link.name, kind_name(shape), numbers(sizes_of(shape)), numbers(shape.X_LS.translation()),
                      shape.triangles ? std::to_string(shape.triangles->triangles.size()) + " triangles"
                      : shape.hull    ? hull_text(*shape.hull)
                                      : ""});
    }
  }
  return rows.size() > 1 ? table(rows) : "\nNo collision shapes.\n";
}

std::string tree_text(const scene::Tree& tree) {
  return (tree.is_object ? "object " : "robot ") + quote(tree.name) + " from " + tree.file + "\n" +
         (tree.floating ? "floating" : "fixed") + " base, " + std::to_string(count_dofs(tree)) + " dofs, " +
         short_text(total_mass(tree)) + " kg\n" + link_table(tree) + joint_table(tree) + actuator_table(tree) +
         shape_table(tree) + "\n";
}

}  // namespace

std::string text_report(const Report& report) {
  std::string text;
  for (const scene::Tree& tree : report.scene.trees) text += tree_text(tree);
  text += "A world has " + std::to_string(report.nq) + " entries of q and " + std::to_string(report.nv) +
          " of v, and takes " + std::to_string(report.bytes_per_world) + " bytes in f32.\n";
  if (report.warnings.empty()) return text + "No warnings.\n";
  for (const std::string& warning : report.warnings) text += "warning: " + warning + "\n";
  return text;
}

}  // namespace droves::inspection
