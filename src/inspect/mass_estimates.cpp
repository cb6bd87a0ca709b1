#include "inspect/mass_estimates.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "base/numbers.hpp"
#include "formats/robot_file.hpp"
#include "inspect/yaml_text.hpp"
#include "robot/solid.hpp"
#include "scene/scene.hpp"

namespace droves::inspection {
namespace {

constexpr double density = 1000;  // of water [kg/m^3]
// A link without shapes is taken for a ball of this mass and radius.
constexpr double token_mass = 0.1;     // [kg]
constexpr double token_radius = 0.03;  // [m]

std::string list_of(std::initializer_list<double> numbers) {
  std::string text;
  for (const double number : numbers) text += (text.empty() ? "[" : ", ") + short_text(number);
  return text + "]";
}

/// A link keeps the mass that the file gives it.
std::string estimate_for(const scene::Link& given, const std::vector<scene::Shape>& shapes) {
  scene::Solid solid = scene::solid_of(shapes);
  const double mass = given.mass > 0 ? given.mass : solid.volume > 0 ? density * solid.volume : token_mass;
  if (solid.volume == 0) solid.inertia_per_mass = 0.4 * token_radius * token_radius * Eigen::Matrix3d::Identity();
  const Eigen::Vector3d com = given.mass > 0 ? given.com : solid.centre;
  const Eigen::Matrix3d I = mass * solid.inertia_per_mass;
  return "{mass: " + short_text(mass) + ", com: " + list_of({com.x(), com.y(), com.z()}) +
         ", inertia: " + list_of({I(0, 0), I(1, 1), I(2, 2), I(0, 1), I(0, 2), I(1, 2)}) + "}";
}

/// `given` is the robot as its file has it, and `shaped` has its collision shapes.
std::vector<std::string> estimates_for(const scene::Tree& given, const scene::Tree& shaped) {
  const std::size_t count = given.links.size();
  std::vector<int> top(count);        // of the links that are welded to each
  std::vector<bool> is_known(count);  // for a top: one of its links has an inertia
  std::vector<bool> has_shapes(count);
  for (std::size_t i = 0; i < count; ++i) {
    const scene::Link& link = given.links[i];
    top[i] = link.parent >= 0 && link.joint < 0 ? top[link.parent] : static_cast<int>(i);
    if (link.mass > 0 && link.inertia.trace() > 0) is_known[top[i]] = true;
    if (!shaped.links[i].shapes.empty()) has_shapes[top[i]] = true;
  }
  // A bare link on the way to one with an inertia only joins two joints.
  std::vector<bool> carries = is_known;
  for (std::size_t i = count - 1; i > 0; --i) {
    if (carries[i]) carries[given.links[i].parent] = true;
  }
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < count; ++i) {
    const scene::Link& link = given.links[i];
    const bool needs_token =
        top[i] == static_cast<int>(i) && !has_shapes[i] && !carries[i] && (i > 0 || given.floating);
    if (link.hidden || is_known[top[i]] || (shaped.links[i].shapes.empty() && link.mass == 0 && !needs_token)) continue;
    entries.push_back(yaml_string(link.name) + ": " + estimate_for(link, shaped.links[i].shapes));
  }
  return entries;
}

}  // namespace

Loaded load_with_estimates(const std::filesystem::path& urdf, const ModelOptions& options) {
  try {
    return load_robot(urdf, options);
  } catch (const InputError&) {
    Warnings given_again_later;
    const scene::Tree given = scene::read_robot_file(robot_file(urdf, options), given_again_later).tree;
    const Loaded shaped = load_robot(urdf, options, {R"("*": {mass: 1, inertia: [1, 1, 1]})"});
    const std::vector<std::string> entries = estimates_for(given, shaped.config.scene().trees.front());
    if (entries.empty()) throw;
    Loaded loaded = load_robot(urdf, options, entries);
    loaded.warnings.push_back(
        urdf.string() + ": " + std::to_string(entries.size()) +
        " of its links have no inertia, so the config has estimates under `links`; put the real figures there");
    return loaded;
  }
}

}  // namespace droves::inspection
