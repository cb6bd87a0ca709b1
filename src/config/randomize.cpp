#include <algorithm>
#include <cmath>
#include <set>

#include "base/csv.hpp"
#include "base/messages.hpp"
#include "config/distributions.hpp"
#include "config/headers.hpp"
#include "config/motors.hpp"
#include "config/patterns.hpp"
#include "config/sections.hpp"
#include "config/targets.hpp"

namespace droves::scene {
namespace {

using Operation = Draw::Operation;
using Distribution = Draw::Distribution;

/// FNV-1a. Results depend on it, so it must never change.
std::uint32_t hash_of(const std::string& path) {
  std::uint32_t hash = 2166136261U;
  for (const char letter : path) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

bool is_whole_inertia(const Target& target) { return target.quantity.field == Field::inertia && !target.group.empty(); }

/// Why a mimic follower takes no such draw; empty if it does, and for anything else.
std::string why_left_to_leader(const Target& target, const Scene& scene) {
  const Quantity& quantity = target.quantity;
  if (!is_left_to_leader(quantity.field)) return "";
  const Tree& robot = scene.trees[quantity.tree];
  if (!robot.joints[quantity.item].mimic) return "";
  if (is_joint_start(quantity.field)) return why_follower_has_no_position(robot, quantity.item);
  return target.is_named ? "" : "a wildcard gives no gains to a mimic follower; name the joint";
}

/// Why drawing a quantity would change nothing; empty if it would.
std::string why_no_effect(const Draw& draw, const Target& target, const Scene& scene) {
  if (std::string reason = why_left_to_leader(target, scene); !reason.empty()) return reason;
  const Quantity& quantity = draw.quantity;
  const auto link = [&]() -> const Link& { return scene.trees[quantity.tree].links[quantity.item]; };
  const Section section = property_of(quantity.field).section;
  if (quantity.field == Field::control_scale && scene.control.type != Control::Type::random)
    return "control.type is not random";
  if ((quantity.field == Field::velocity || quantity.field == Field::angular_velocity) &&
      !scene.trees[quantity.tree].floating)
    return "the base is fixed";
  if (section == Section::link && link().mass == 0) return "the link has no mass; give it one under `links`";
  if (section == Section::surface && quantity.field != Field::color && link().shapes.empty())
    return "the link has no collision shapes";
  if (draw.operation != Operation::set && std::isinf(draw.nominal)) return "it is unlimited; set a limit, or draw one";
  if (draw.operation == Operation::scale && draw.nominal == 0) return "it is 0, which `scale` cannot change";
  return "";
}

/// Narrower than what the config accepts where a draw, unlike the config, is not checked again as a whole.
Range range_for_draws(const Target& target, double nominal, const Scene& scene) {
  const Quantity& quantity = target.quantity;
  if (quantity.field == Field::mass) return range::positive;
  if (quantity.is_delay()) return delay_range(scene.timestep);
  if (quantity.field != Field::inertia) return target.range;
  if (is_whole_inertia(target)) {
    // One bound on the common factor, so that a normal draw is truncated alike for all parts.
    constexpr double least_factor = 1e-6;
    const std::string_view description = "a positive factor";
    return nominal > 0 ? Range{least_factor * nominal, unlimited, description}
                       : Range{-unlimited, least_factor * nominal, description};
  }
  if (quantity.part < 3) return range::positive;
  const auto moment = [&](int part) {
    return nominal_value(scene, {quantity.field, quantity.tree, quantity.item, part});
  };
  const double bound = std::sqrt(moment(quantity.part == 5 ? 1 : 0) * moment(quantity.part == 3 ? 1 : 2));
  return {-bound, bound, "a product of inertia no larger than the geometric mean of its two moments"};
}

bool can_start_outside_limits(const Draw& draw, const Scene& scene) {
  if (draw.quantity.field != Field::joint_position || draw.distribution == Distribution::normal) return false;
  const Joint& joint = scene.trees[draw.quantity.tree].joints[draw.quantity.item];
  return draw.lowest < joint.lower || draw.highest > joint.upper;
}

/// A delay sizes a buffer in every world, so its bound should be no looser than the draw needs.
double longest_delay(const Draw& draw) {
  constexpr double most_deviations = 4;
  if (draw.distribution != Distribution::normal) return draw.highest;
  const double likeliest = std::max(draw.outcome(draw.first), draw.lowest);
  return std::min(draw.highest, likeliest + most_deviations * draw.factor() * draw.second);
}

void check_operation(const Target& target, Operation operation, const Scene& scene, const std::string& place) {
  const Quantity& quantity = target.quantity;
  if (quantity.field == Field::scale && scene.trees[quantity.tree].is_scaled_mesh && operation != Operation::scale) {
    refuse(place,
           target.name + " is given for a mesh, so a draw can only multiply it, as in {scale: {uniform: [0.8, 1.2]}}");
  }
  if (is_whole_inertia(target) && operation != Operation::scale) {
    refuse(place, target.group + " as a whole can only be drawn with `scale`; or name one part, such as inertia.xx");
  }
  if (target.quantity.field == Field::orientation && !target.group.empty() && operation == Operation::scale) {
    refuse(place, target.group + " is a unit quaternion, so `scale` makes no sense; use `add`");
  }
}

Draw make_draw(Draw draw, const Target& target, Scene& scene) {
  draw.name = target.name;
  draw.quantity = target.quantity;
  draw.nominal = nominal_value(scene, target.quantity);
  // The parts of a vector are independent. Any other group, like a scaled tensor or a robot's delay, is one number.
  const bool shared =
      !target.group.empty() && (target.quantity.field == Field::inertia || !target.is_part || target.is_shared);
  draw.stream = hash_of(shared ? target.group : target.name);
  if (shared) draw.group = target.group;
  return draw;
}

/// An object with variants always has this draw, so an entry only says when.
void time_variant_draws(const Value& entry, const std::vector<Target>& targets, Scene& scene) {
  entry.allow_keys({"when"});
  for (Draw& draw : scene.draws) {
    const auto is_drawn = [&](const Target& target) { return target.quantity == draw.quantity; };
    if (std::none_of(targets.begin(), targets.end(), is_drawn)) continue;
    draw.at_reset = entry.kind != Value::Kind::empty && is_at_reset(entry);
  }
}

void drop_draws(const std::vector<Target>& targets, Scene& scene) {
  for (const Target& target : targets) {
    if (!why_left_to_leader(target, scene).empty()) continue;
    std::erase_if(scene.draws, [&](const Draw& earlier) { return earlier.quantity == target.quantity; });
  }
}

void add_draws(const Draw& recipe, const std::vector<Target>& targets, const std::string& place, Scene& scene) {
  const std::size_t draws_before = scene.draws.size();
  std::string first_skipped;
  Names outside_limits;
  for (const Target& target : targets) {
    check_operation(target, recipe.operation, scene, place);
    Draw draw = make_draw(recipe, target, scene);
    if (const std::string reason = why_no_effect(draw, target, scene); !reason.empty()) {
      if (first_skipped.empty()) first_skipped = "drawing " + draw.name + " would have no effect: " + reason;
      continue;
    }
    // A colour that is moved beyond black or white saturates in the image.
    const bool moves_colour =
        property_of(draw.quantity.field).parts == Names{"r", "g", "b"} && draw.operation != Operation::set;
    bound_draw(draw, moves_colour ? range::finite : range_for_draws(target, draw.nominal, scene), place);
    if (draw.quantity.is_delay()) draw.highest = longest_delay(draw);
    if (can_start_outside_limits(draw, scene)) outside_limits.push_back(draw.name);
    scene.draws.push_back(std::move(draw));
  }
  if (scene.draws.size() == draws_before) refuse(place, first_skipped);
  if (!outside_limits.empty()) {
    warn(scene.warnings, place, join(outside_limits) + " can be drawn outside the joint's limits");
  }
}

/// Gives all that an entry picks one random number, or for a vector one for each part.
void share_draw(const Value& entry, std::vector<Target>& targets) {
  for (Target& target : targets) {
    const bool is_of_whole_vector = target.is_part && !target.group.empty() && target.quantity.field != Field::inertia;
    if (target.quantity.field == Field::inertia && !is_whole_inertia(target))
      entry.fail("can share only the whole inertia, and not one of its parts");
    target.group = entry.key + (is_of_whole_vector ? target.name.substr(target.name.rfind('.')) : "");
    target.is_shared = true;
  }
}

/// The other parts of the quaternion stay as they are, so its angle is far from linear in this one.
void warn_if_no_angle(const Value& entry, const std::vector<Target>& targets, Scene& scene) {
  constexpr double widest_linear = 0.6;
  const Target& target = targets.back();
  if (target.quantity.field != Field::orientation || !target.group.empty()) return;
  const Draw& draw = scene.draws.back();
  if (draw.distribution != Distribution::uniform || draw.highest - draw.lowest <= widest_linear) return;
  warn(scene.warnings, entry.place,
       entry.key + " is a part of a quaternion, so the angle is not uniform; for that, draw `roll`, `pitch` or `yaw`");
}

void read_entry(const Value& entry, Scene& scene) {
  std::vector<Target> targets = find_targets(parse_path(entry.key, entry.place), scene, entry.place);
  if (targets.front().quantity.field == Field::variant) return time_variant_draws(entry, targets, scene);
  drop_draws(targets, scene);
  if (entry.kind == Value::Kind::empty) return;
  const Draw recipe = read_recipe(entry);
  if (const Value* shared = entry.find("shared"); shared != nullptr && shared->as_flag()) share_draw(entry, targets);
  add_draws(recipe, targets, entry.place, scene);
  warn_if_no_angle(entry, targets, scene);
}

/// A column of `samples` is a grid of its numbers.
void add_column(const CsvColumn& column, const Path& path, const CsvTable& table, Scene& scene) {
  const std::vector<Target> targets = find_targets(path, scene, table.header);
  const auto [least, greatest] = std::ranges::minmax_element(*column.numbers);
  for (const Target& target : targets) {
    if (target.quantity.field == Field::variant) refuse(table.header, "a variant cannot be given; it is only drawn");
    for (const auto extreme : {least, greatest}) {
      if (target.range.holds(*extreme)) continue;
      refuse(table.place_of(extreme - column.numbers->begin()),
             column.name + " is " + short_text(*extreme) + ", " + target.range.expectation(*extreme));
    }
    if (std::ranges::count(scene.draws, target.quantity, &Draw::quantity) == 0) continue;
    warn(scene.warnings, table.header, "the column " + quote(column.name) + " replaces an earlier column or draw");
  }
  drop_draws(targets, scene);
  Draw recipe;
  recipe.distribution = Distribution::grid;
  recipe.values = column.numbers;
  recipe.lowest = *least;
  recipe.highest = *greatest;
  add_draws(recipe, targets, table.header, scene);
}

void add_columns(const CsvTable& table, Scene& scene) {
  const HeaderSpelling spelling(scene, table.header);
  std::set<Path> paths;
  for (const CsvColumn& column : table.columns) {
    const Path path = spelling.of_path(parse_path(column.name, table.header));
    if (!paths.insert(path).second) refuse(table.header, "two columns are called " + quote(column.name));
    add_column(column, path, table, scene);
  }
}

/// The draw of a number that users may write, made if need be; nothing if writing it would have no effect.
std::optional<int> writable_draw(const Target& target, const std::string& place, Scene& scene, std::string& why_not) {
  if (target.quantity.field == Field::variant) refuse(place, "a variant cannot be written; it is only drawn");
  const auto found = std::ranges::find(scene.draws, target.quantity, &Draw::quantity);
  if (found != scene.draws.end()) return static_cast<int>(found - scene.draws.begin());
  Draw draw = make_draw({}, target, scene);
  draw.at_reset = false;
  why_not = why_no_effect(draw, target, scene);
  if (!why_not.empty()) return std::nullopt;
  constexpr double no_limit = 1e30;
  draw.lowest = draw.highest = draw.first = draw.second = std::min(draw.nominal, no_limit);
  scene.draws.push_back(std::move(draw));
  return static_cast<int>(scene.draws.size()) - 1;
}

void read_parameter(const std::string& name, const Value& path, Scene& scene) {
  Parameter parameter{name, {}};
  std::string why_not;
  for (Target& target : find_targets(parse_path(path.as_text(), path.place), scene, path.place)) {
    target.group.clear();  // each part is written on its own
    const std::optional<int> draw = writable_draw(target, path.place, scene, why_not);
    if (!draw) continue;
    for (const Parameter& earlier : scene.parameters) {
      if (std::ranges::count(earlier.columns, *draw, &Parameter::Column::draw) == 0) continue;
      refuse(path.place, target.name + " is already a part of the parameter " + quote(earlier.name));
    }
    const Draw& drawn = scene.draws[*draw];
    const Range range = range_for_draws(target, drawn.nominal, scene);
    const bool sizes_a_buffer = drawn.quantity.is_delay();
    parameter.columns.push_back({*draw, range.lowest, sizes_a_buffer ? drawn.highest : range.highest});
  }
  if (parameter.columns.empty()) refuse(path.place, "writing " + path.text + " would have no effect: " + why_not);
  scene.parameters.push_back(std::move(parameter));
}

/// Even as a float it stays below the count, so that rounding it down gives an index.
Draw index_draw(const std::string& name, const Quantity& quantity, std::size_t count) {
  return {.name = name,
          .quantity = quantity,
          .second = static_cast<double>(count),
          .lowest = 0,
          .highest = std::nextafter(static_cast<float>(count), 0.0F),
          .at_reset = false,
          .stream = hash_of(name)};
}

}  // namespace

void read_parameters(const Value& parameters, Scene& scene) {
  if (parameters.kind == Value::Kind::list) {
    for (const Value& path : parameters.items) read_parameter(path.as_text(), path, scene);
  } else {
    static_cast<void>(parameters.as_map());
  }
  for (const Value& entry : parameters.entries) read_parameter(entry.key, entry, scene);
}

void add_mocap_parameters(Scene& scene) {
  for (int t = 0; t < std::ssize(scene.trees); ++t) {
    const Tree& tree = scene.trees[t];
    for (const Field field : {Field::position, Field::orientation}) {
      const auto is_it = [&](const Parameter::Column& column) {
        return scene.draws[column.draw].quantity.tree == t && scene.draws[column.draw].quantity.field == field;
      };
      const auto has_it = [&](const Parameter& given) { return std::ranges::any_of(given.columns, is_it); };
      if (!tree.is_mocap || std::ranges::any_of(scene.parameters, has_it)) continue;
      const std::string key = "." + property_of(field).name;
      const std::string path = extend_path(tree.is_object ? "objects" : "robots", tree.name) + key;
      read_parameter(tree.name + key, {.kind = Value::Kind::scalar, .place = tree.file, .text = path}, scene);
    }
  }
}

void add_variant_draws(Scene& scene) {
  for (std::size_t i = 0; i < scene.trees.size(); ++i) {
    const Tree& object = scene.trees[i];
    if (object.variants.empty()) continue;
    scene.draws.push_back(index_draw(extend_path(extend_path("objects", object.name), "variant"),
                                     {Field::variant, static_cast<int>(i)}, object.variants.size()));
  }
}

void add_tile_draw(Scene& scene) {
  const std::size_t tiles = scene.terrain ? scene.terrain->starts.size() : 0;
  if (tiles > 1 && std::ranges::count(scene.draws, Quantity{Field::tile}, &Draw::quantity) == 0)
    scene.draws.push_back(index_draw("terrain.tile", {Field::tile}, tiles));
}

void read_randomize(const Value& randomize, Scene& scene) {
  for (const Value& entry : randomize.as_map()) read_entry(entry, scene);
  if (scene.samples) add_columns(*scene.samples, scene);
  check_drawn_motors(randomize, scene);
  for (const Draw& draw : scene.draws) {
    const bool sets_mass = draw.quantity.field == Field::mass && draw.operation == Operation::set;
    if (sets_mass) scene.trees[draw.quantity.tree].mass_from_size = false;
  }
}

}  // namespace droves::scene
