#include "formats/mjcf/parts.hpp"

#include <algorithm>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "base/file.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"

namespace droves::scene::mjcf {
namespace {

void expect(bool holds) {
  if (!holds) throw Damaged();
}

/// Files say "no limit" with a huge number too.
double limit_in(const json& value, double none) {
  return value.is_null() || std::abs(value.get<double>()) > range::largest ? none : value.get<double>();
}

Interval interval_in(const json& pair) {
  const Interval interval{limit_in(pair.at(0), -unlimited), limit_in(pair.at(1), unlimited)};
  expect(interval.lowest <= interval.highest);
  return interval;
}

Friction friction_in(const json& list) {
  return {number_in(list.at(0), 0), number_in(list.at(1), 0), number_in(list.at(2), 0)};
}

std::pair<int, int> pair_in(const json& list) { return std::minmax({list.at(0).get<int>(), list.at(1).get<int>()}); }

/// From Base64. Rows of three numbers need no padding in it.
template <class Number>
std::vector<std::array<Number, 3>> rows_in(const json& packed) {
  namespace iterators = boost::archive::iterators;
  using Bytes = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  constexpr std::size_t letters_in_row = 4 * sizeof(Number);
  const auto& text = packed.get_ref<const std::string&>();
  expect(!text.empty() && text.size() % letters_in_row == 0);
  std::vector<std::array<Number, 3>> rows(text.size() / letters_in_row);
  try {
    std::copy(Bytes(text.data()), Bytes(text.data() + text.size()), reinterpret_cast<char*>(rows.data()));
  } catch (const iterators::dataflow_exception&) {
    throw Damaged();
  }
  return rows;
}

std::vector<Eigen::Vector3d> corners_in(const json& mesh) {
  const auto vertices = rows_in<double>(mesh.at("vertices"));
  std::vector<Eigen::Vector3d> corners;
  for (const auto& face : rows_in<std::uint32_t>(mesh.at("faces"))) {
    for (const std::uint32_t vertex : face) {
      expect(vertex < vertices.size());
      expect((corners.emplace_back(vertices[vertex].data()).array().abs() <= range::largest).all());
    }
  }
  return corners;
}

Joint joint_in(const json& given, const json& start, std::size_t joints) {
  Joint joint;
  joint.name = given.at("name");
  joint.kind = given.at("slides").get<bool>() ? JointKind::prismatic : JointKind::revolute;
  joint.axis = vector_in(given.at("axis"));
  expect(std::abs(joint.axis.norm() - 1) < 1e-9);
  const Interval limits = interval_in(given.at("range"));
  joint.lower = limits.lowest;
  joint.upper = limits.highest;
  joint.effort = limit_in(given.at("effort"), unlimited);
  expect(joint.effort >= 0);
  for (const auto& [key, number] : {std::pair("kp", &joint.kp),
                                    {"kd", &joint.kd},
                                    {"armature", &joint.armature},
                                    {"damping", &joint.damping},
                                    {"friction", &joint.friction},
                                    {"stiffness", &joint.stiffness},
                                    {"delay", &joint.delay}})
    *number = number_in(given.at(key), 0);
  joint.spring_rest = number_in(given.at("spring_rest"));
  for (std::size_t i = 0; i < joint.command_ranges.size(); ++i)
    joint.command_ranges.at(i) = interval_in(given.at("command_ranges").at(i));
  if (const json& mimic = given.at("mimic"); !mimic.is_null())
    joint.mimic = {index_in(mimic.at("leader"), joints), number_in(mimic.at("multiplier")),
                   number_in(mimic.at("offset"))};
  joint.position = number_in(start.at("position"));
  joint.velocity = number_in(start.at("velocity"));
  if (!start.at("rest").is_null()) joint.rest = number_in(start.at("rest"));
  return joint;
}

/// `joints` counts those of the links before it.
Link link_in(const json& given, std::size_t index, int& joints) {
  Link link;
  link.name = given.at("name");
  if (index > 0) {
    link.parent = index_in(given.at("parent"), index);
    link.X_PL = pose_in(given);
    link.hidden = given.value("hidden", false);
    if (given.contains("joint")) link.joint = joints++;
  }
  if (!given.contains("mass")) return link;
  link.mass = number_in(given.at("mass"), 0);
  link.com = vector_in(given.at("com"));
  for (int i = 0; i < 9; ++i) link.inertia(i) = number_in(given.at("inertia").at(i));
  link.inertia = ((link.inertia + link.inertia.transpose()) / 2).eval();
  return link;
}

Loop loop_in(const json& given, std::size_t links) {
  return {index_in(given.at("link"), links),
          given.at("other_link") == -1 ? -1 : index_in(given.at("other_link"), links), vector_in(given.at("point")),
          vector_in(given.at("other_point")), given.value("anchor", "")};
}

}  // namespace

double number_in(const json& value, double lowest) {
  const double number = value;
  expect(number >= lowest && std::abs(number) <= range::largest);
  return number;
}

int index_in(const json& value, std::size_t count) {
  expect(value.is_number_unsigned() && value.get<std::size_t>() < count);
  return value;
}

Eigen::Vector3d vector_in(const json& list) {
  return {number_in(list.at(0)), number_in(list.at(1)), number_in(list.at(2))};
}

Eigen::Isometry3d pose_in(const json& owner) {
  if (!owner.contains("position")) return Eigen::Isometry3d::Identity();
  Eigen::Quaterniond turn;
  turn.vec() = vector_in(owner.at("orientation"));
  turn.w() = number_in(owner.at("orientation").at(3));
  expect(turn.norm() > 1e-9);
  return Eigen::Translation3d(vector_in(owner.at("position"))) * turn.normalized();
}

ModelReader::ModelReader(const json& model, const std::filesystem::path& file)
    : model_(model), file_(file), contacts_(std::make_shared<NamedContacts>()) {
  contacts_->file = full_path(file);
  for (const json& pair : model.at("added_pairs"))
    contacts_->added_geoms[pair_in(pair.at("geoms"))] = friction_in(pair.at("friction"));
  for (const json& pair : model.at("excluded_bodies")) contacts_->excluded_bodies.insert(pair_in(pair));
}

Geom ModelReader::geom(const json& shape, int tree) const {
  return {contacts_,
          shape.at("geom"),
          shape.at("body"),
          tree,
          shape.at("contype"),
          shape.at("conaffinity"),
          shape.at("priority"),
          shape.at("condim"),
          friction_in(shape.at("friction"))};
}

ShapeSource ModelReader::shape(const json& shape) {
  const Names kinds{"sphere", "capsule", "box", "cylinder", "mesh", "ellipsoid"};  // as ShapeKind has them
  const auto kind = std::ranges::find(kinds, shape.at("kind").get<std::string>());
  expect(kind != kinds.end());
  ShapeSource source{.shape = {.kind = static_cast<ShapeKind>(kind - kinds.begin()), .X_LS = pose_in(shape)},
                     .place = file_};
  if (source.shape.kind != ShapeKind::hull) {
    source.shape.size = vector_in(shape.at("size"));
    expect(source.shape.size.x() > 0 && source.shape.size.minCoeff() >= 0);
    return source;
  }
  const int number = index_in(shape.at("mesh"), model_.at("meshes").size());
  const json& mesh = model_.at("meshes").at(number);
  if (!meshes_.contains(number))
    meshes_[number] = std::make_shared<const std::vector<Eigen::Vector3d>>(corners_in(mesh));
  source.mesh = mesh.at("name");
  expect(!source.mesh.empty());
  source.corners = meshes_[number];
  source.is_surface = mesh.at("is_surface");
  return source;
}

RobotDescription ModelReader::tree(int number, int start) {
  const json& given = model_.at("trees").at(number);
  const json& state = given.at("starts").at(start);
  RobotDescription described;
  Tree& tree = described.tree;
  tree.file = file_;
  tree.is_from_mjcf = true;
  tree.floating = given.at("floating");
  tree.is_mocap = given.at("mocap");
  tree.gravity_compensation = number_in(given.at("gravity_compensation"), 0);
  tree.position = pose_in(state).translation();
  tree.orientation = Eigen::Quaterniond(pose_in(state).linear());
  tree.velocity = vector_in(state.at("velocity"));
  tree.angular_velocity = vector_in(state.at("angular_velocity"));
  int joints = 0;
  for (const json& link : given.at("links")) {
    tree.links.push_back(link_in(link, tree.links.size(), joints));
    ShapeSources& sources = described.shapes.emplace_back();
    for (const json& each : link.value("shapes", json::array()))
      sources.emplace_back(shape(each)).shape.geom = geom(each, number);
  }
  expect(!tree.links.empty());
  for (int j = 0; j < joints; ++j)
    tree.joints.push_back(joint_in(given.at("joints").at(j), state.at("joints").at(j), joints));
  for (const Joint& joint : tree.joints) expect(!joint.mimic || !tree.joints[joint.mimic->leader].mimic);
  for (const json& loop : given.at("loops")) tree.loops.push_back(loop_in(loop, tree.links.size()));
  for (const json& each : given.at("actuators"))
    tree.actuators.push_back({each.at("name"), each.at("joint"), each.at("command"), number_in(each.at("scale")),
                              number_in(each.at("offset"))});
  return described;
}

}  // namespace droves::scene::mjcf
