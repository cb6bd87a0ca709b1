#include <algorithm>

#include "scene/config/properties.hpp"
#include "scene/config/sections.hpp"
#include "scene/inertia_checks.hpp"
#include "scene/urdf/urdf.hpp"

namespace droves::scene {
namespace {

/// A pattern's settings, for one of the links or joints that it picks.
struct Match {
  const Value* settings;
  int item;
};

std::vector<Match> match_patterns(const Value* patterns, const Properties& properties, const Names& names,
                                  std::string_view noun, const std::string& robot) {
  std::vector<Match> matches;
  if (patterns == nullptr) return matches;
  for (const Value& settings : patterns->as_map()) {
    const std::vector<int> items = pick_names(settings.key, names, noun, settings.place, robot);
    settings.allow_keys(names_of(properties));
    for (const int item : items) matches.push_back({&settings, item});
  }
  return matches;
}

/// For each of `count` links or joints, the value of `key` that wins, or null.
std::vector<const Value*> last_values(const std::vector<Match>& matches, std::string_view key, std::size_t count) {
  std::vector<const Value*> values(count);
  for (const Match& match : matches) {
    if (const Value* value = match.settings->find(key)) values[match.item] = value;
  }
  return values;
}

void read_joints(const Value* patterns, Scene& scene, int index) {
  const Tree& robot = scene.trees[index];
  const auto matches = match_patterns(patterns, joint_properties(), names_of(robot.joints), "moving joint", robot.name);
  for (const Match& match : matches) read_properties(*match.settings, joint_properties(), scene, index, match.item);

  const auto positions = last_values(matches, "position", robot.joints.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Joint& joint = robot.joints[i];
    if (joint.position >= joint.lower && joint.position <= joint.upper) continue;
    warn(scene.warnings, positions[i]->place,
         "joint " + quote(joint.name) + " starts at " + short_text(joint.position) + ", outside its limits " +
             short_text(joint.lower) + " to " + short_text(joint.upper));
  }
}

void read_links(const Value& entry, Scene& scene, int index) {
  Tree& robot = scene.trees[index];
  const auto matches =
      match_patterns(entry.find("links"), link_properties(), names_of(robot.links), "link", robot.name);

  // The URDF's inertia follows the final mass; an inertia that any pattern gives then replaces it as it stands.
  const auto masses = last_values(matches, "mass", robot.links.size());
  for (std::size_t i = 0; i < masses.size(); ++i) {
    Link& link = robot.links[i];
    if (masses[i] != nullptr && link.mass > 0) link.inertia *= masses[i]->as_number(range::not_negative) / link.mass;
    read_properties(entry, surface_properties(), scene, index, static_cast<int>(i));
  }
  for (const Match& match : matches) read_properties(*match.settings, link_properties(), scene, index, match.item);

  const auto inertias = last_values(matches, "inertia", robot.links.size());
  std::vector<std::string> places(inertias.size());
  for (std::size_t i = 0; i < inertias.size(); ++i) {
    places[i] = inertias[i] != nullptr ? inertias[i]->place : place_in(robot.file, robot.links[i].line);
  }
  check_inertia_tensors(robot, places, scene.warnings);
}

bool is_chosen(const Value& entry, std::string_view key, const std::string& usual, const std::string& other) {
  const Value* value = entry.find(key);
  return value != nullptr && value->as_choice({usual, other}) == other;
}

/// `path` without its detours, for messages. Behind a symbolic link that could be another file, and then it stays.
std::filesystem::path shortened(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path plain = path.lexically_normal();
  const bool both_missing = !std::filesystem::exists(path, ignored) && !std::filesystem::exists(plain, ignored);
  return both_missing || std::filesystem::equivalent(path, plain, ignored) ? plain : path;
}

Urdf load_urdf_of(const Value& entry, const std::filesystem::path& folder, Warnings& warnings) {
  const Value* file = entry.find("urdf");
  if (file == nullptr) entry.fail("has no `urdf`, the path of its model");
  const ShapeOptions options{.skip_meshes = is_chosen(entry, "meshes", "hull", "skip"),
                             .cylinders_as_capsules = is_chosen(entry, "cylinders", "exact", "capsule")};
  return load_urdf(shortened(folder / file->as_text()), options, warnings, file->place);
}

void check_shapes_supported(const Urdf& urdf, const Value& entry) {
  Names shapes;
  Names remedies;
  for (const bool meshes : {true, false}) {
    const auto& all = urdf.unsupported_shapes;
    const auto first = std::find_if(all.begin(), all.end(), [&](const auto& shape) { return shape.is_mesh == meshes; });
    if (first == all.end()) continue;
    shapes.push_back(std::string(meshes ? "collision meshes" : "cylinders") + " (link " + quote(first->link) + ", " +
                     place_in(urdf.tree.file, first->line) + ")");
    remedies.emplace_back(meshes ? "`meshes: skip` to leave meshes out"
                                 : "`cylinders: capsule` to round cylinders' ends");
  }
  if (!shapes.empty()) entry.fail("has " + join(shapes) + ", which are not supported yet; set " + join(remedies));
}

void warn_if_shapeless(const Urdf& urdf, const Value& entry, Warnings& warnings) {
  const std::vector<Link>& links = urdf.tree.links;
  const auto is_bare = [](const Link& link) { return link.shapes.empty(); };
  if (!urdf.has_skipped_meshes || !std::all_of(links.begin(), links.end(), is_bare)) return;
  warn(warnings, entry.find("meshes")->place, entry.path + " has no shapes besides its meshes, so it touches nothing");
}

/// Links that are welded together cannot collide, so it takes shapes on two bodies.
bool could_touch_itself(const Urdf& urdf) {
  const std::vector<Link>& links = urdf.tree.links;
  std::vector<std::size_t> body(links.size());
  std::vector<bool> has_shapes(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    body[i] = links[i].parent < 0 || links[i].joint >= 0 ? i : body[links[i].parent];
    const auto is_here = [&](const UnsupportedShape& shape) { return shape.link == links[i].name; };
    if (!links[i].shapes.empty() ||
        std::any_of(urdf.unsupported_shapes.begin(), urdf.unsupported_shapes.end(), is_here)) {
      has_shapes[body[i]] = true;
    }
  }
  return std::count(has_shapes.begin(), has_shapes.end(), true) > 1;
}

void read_base(const Value& base, Urdf& urdf, Warnings& warnings) {
  const bool floating = base.as_choice({"floating", "fixed"}) == "floating";
  if (!urdf.has_floating_joint) {
    urdf.tree.floating = floating;
  } else if (!floating) {
    warn(warnings, base.place, base.path + " is fixed, but the robot floats on the floating joint in its URDF");
  }
}

void check_fixed_base_rests(const Value& entry, const Tree& robot) {
  const std::string cause = "is not zero, but the base is fixed; set `base: floating`";
  if (!robot.velocity.isZero(0)) entry.find("velocity")->fail(cause);
  if (!robot.angular_velocity.isZero(0)) entry.find("angular_velocity")->fail(cause);
}

}  // namespace

void read_robot(const Value& entry, const std::filesystem::path& folder, bool can_touch, Scene& scene) {
  const Names own_keys{"name", "urdf", "base", "self_collision", "meshes", "cylinders", "joints", "links"};
  entry.allow_keys(keys_with(keys_with(own_keys, placement_properties()), surface_properties()));

  Urdf urdf = load_urdf_of(entry, folder, scene.warnings);
  if (can_touch) {
    check_shapes_supported(urdf, entry);
    warn_if_shapeless(urdf, entry, scene.warnings);
  }
  if (const Value* flag = entry.find("self_collision");
      flag != nullptr && flag->as_flag() && could_touch_itself(urdf)) {
    flag->fail("is true, which is not supported yet; set `self_collision: false`");
  }
  if (const Value* name = entry.find("name")) urdf.tree.name = name->as_text();
  if (const Value* base = entry.find("base")) read_base(*base, urdf, scene.warnings);

  const int index = static_cast<int>(scene.trees.size());
  Tree& robot = scene.trees.emplace_back(std::move(urdf.tree));
  read_properties(entry, placement_properties(), scene, index);
  normalize_orientation(entry, robot, scene.warnings);
  if (!robot.floating) check_fixed_base_rests(entry, robot);
  read_joints(entry.find("joints"), scene, index);
  read_links(entry, scene, index);
  check_motions_have_inertia(robot);
}

std::string default_robot_name(const Value& entry, const std::filesystem::path& folder) {
  const Value* file = entry.find("urdf");
  if (file == nullptr || file->text.empty()) return "";
  Warnings given_again_later;
  return load_urdf(shortened(folder / file->text), {}, given_again_later, file->place).tree.name;
}

}  // namespace droves::scene
