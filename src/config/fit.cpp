#include "scene/fit.hpp"

#include <utility>

#include "base/messages.hpp"
#include "config/recording.hpp"
#include "config/sections.hpp"
#include "config/targets.hpp"

namespace droves::scene {
namespace {

using Number = Fit::Number;

constexpr std::string_view offset_key = "encoder_offset";
constexpr double most_delay_steps = 256;  ///< as a draw has it [steps]

/// An entry of `vary`, with no numbers yet.
struct Asked {
  Fit::Unknown unknown;
  std::optional<bool> shared;
};

Asked read_entry(const Value& entry) {
  Asked asked{{entry.key, "set"}, {}};
  const Value* bounds = &entry;
  if (entry.kind == Value::Kind::map) {
    entry.allow_keys({"set", "add", "scale", "shared"});
    if (const Value* shared = entry.find("shared")) asked.shared = shared->as_flag();
    if (entry.entries.size() != (asked.shared ? 2 : 1)) entry.fail("needs exactly one of `set`, `add` and `scale`");
    bounds = &*std::ranges::find_if(entry.entries, [](const Value& value) { return value.key != "shared"; });
    asked.unknown.operation = bounds->key;
  }
  if (bounds->items.size() != 2) bounds->fail("must be two bounds, such as [0, 1]");
  asked.unknown.low = bounds->items[0].as_number(range::finite);
  asked.unknown.high = bounds->items[1].as_number(range::finite);
  if (asked.unknown.low >= asked.unknown.high) bounds->fail("must have its lower bound below its upper one");
  return asked;
}

void check_bounds(const Value& entry, Fit::Unknown& unknown, const Number& number, double lowest, double highest) {
  // For a number that must be positive, a bound of 0 means nearly that.
  if (unknown.low == 0 && unknown.operation != "add" && lowest > 0) unknown.low = 1e-4 * unknown.high;
  for (const double bound : {unknown.low, unknown.high}) {
    const double value = unknown.operation == "set"   ? bound
                         : unknown.operation == "add" ? number.nominal + bound
                                                      : number.nominal * bound;
    if (value < lowest || value > highest)
      entry.fail("lets " + number.name + " be " + short_text(value) + ", which it cannot be; narrow the bounds");
  }
}

/// The fit applies delays and offsets to the recording itself. It writes any other number to the simulator.
std::vector<Number> numbers_of(const Value& entry, Fit::Unknown& unknown, Scene& scene) {
  Path path = parse_path(entry.key, entry.place);
  const bool is_offset = path.back() == offset_key;
  if (is_offset) path.back() = "delay";
  const std::vector<Target> targets = find_targets(path, scene, entry.place);
  std::vector<Number> numbers;
  if (targets.front().quantity.field == Field::delay) {
    for (const Target& target : targets) {
      int joint = target.quantity.item;
      for (int t = 0; t < target.quantity.tree; ++t) joint += static_cast<int>(scene.trees[t].joints.size());
      const std::string owner = target.name.substr(0, target.name.rfind('.') + 1);
      numbers.push_back(is_offset
                            ? Number{owner + std::string(offset_key), Number::Kind::encoder_offset, joint}
                            : Number{target.name, Number::Kind::delay, joint, nominal_value(scene, target.quantity)});
      check_bounds(entry, unknown, numbers.back(), is_offset ? -unlimited : 0,
                   is_offset ? unlimited : most_delay_steps * scene.timestep);
    }
    return numbers;
  }
  const Value listed{.kind = Value::Kind::scalar, .place = entry.place, .text = entry.key};
  read_parameters({.kind = Value::Kind::list, .place = entry.place, .items = {listed}}, scene);
  for (const auto [draw, lowest, highest] : scene.parameters.back().columns) {
    numbers.push_back({scene.draws[draw].name, Number::Kind::parameter, draw, scene.draws[draw].nominal});
    check_bounds(entry, unknown, numbers.back(), lowest, highest);
  }
  return numbers;
}

/// A path that names one value for a whole robot, as `robots.dog.delay` does, is one unknown, as it is one draw.
bool names_one_value(const Value& entry, const std::vector<Number>& numbers) {
  const Path path = parse_path(entry.key, entry.place);
  const auto ends_alike = [&](const Number& number) { return number.name.ends_with("." + path.back()); };
  return path.size() == 3 && path[1].find_first_of("*?[") == std::string::npos && path.back() != offset_key &&
         std::ranges::all_of(numbers, ends_alike);
}

void add_unknowns(const Value& entry, Scene& scene, Fit& fit) {
  auto [unknown, shared] = read_entry(entry);
  const std::vector<Number> numbers = numbers_of(entry, unknown, scene);
  const bool scales_inertias = unknown.operation == "scale" && entry.key.ends_with(".inertia");
  const auto zero = std::ranges::find(numbers, 0, &Number::nominal);
  if (unknown.operation == "scale" && !scales_inertias && zero != numbers.end())
    entry.fail("scales " + zero->name + ", which is 0; give bounds for its value");
  for (const Fit::Unknown& earlier : fit.unknowns) {
    const auto again = std::ranges::find_first_of(numbers, earlier.numbers, {}, &Number::name, &Number::name);
    if (again != numbers.end()) entry.fail("varies " + again->name + ", as an earlier entry does");
  }
  if (shared.value_or(names_one_value(entry, numbers))) {
    fit.unknowns.emplace_back(unknown).numbers = numbers;
    return;
  }
  for (const Number& number : numbers) {
    // As in a draw, all parts of an inertia have one factor.
    const std::string path = scales_inertias ? number.name.substr(0, number.name.rfind('.')) : number.name;
    if (fit.unknowns.empty() || fit.unknowns.back().path != path)
      fit.unknowns.push_back({path, unknown.operation, unknown.low, unknown.high});
    fit.unknowns.back().numbers.push_back(number);
  }
}

/// Leaves what moves the bodies.
void strip(Scene& scene) {
  scene.draws.clear();
  scene.parameters.clear();
  scene.sensors.clear();
  scene.looks.reset();
  scene.task.reset();
  scene.samples.reset();
  scene.control = {};
  scene.sampling = {};
  scene.study = {};
}

/// The robots are held where they start, clear of the ground.
void put_on_stand(Scene& scene) {
  scene.ground.reset();
  scene.terrain.reset();
  for (Tree& tree : scene.trees) {
    if (tree.is_object) continue;
    tree.floating = false;
    tree.velocity = tree.angular_velocity = Eigen::Vector3d::Zero();
  }
}

}  // namespace

void check_fit(const Value& fit) {
  fit.allow_keys({"recording", "vary", "columns", "ignore", "window", "hold_out", "until", "on_stand"});
  if (const Value* on_stand = fit.find("on_stand")) static_cast<void>(on_stand->as_flag());
  for (const Value& file : one_or_many(required(fit, "recording"))) static_cast<void>(file.as_text());
  if (required(fit, "vary").as_map().empty()) fit.find("vary")->fail("is empty, expected paths with their bounds");
  std::ranges::for_each(fit.find("vary")->entries, read_entry);
  for (const char* key : {"window", "until"}) static_cast<void>(number_or(fit, key, 1, range::positive));
  static_cast<void>(number_or(fit, "hold_out", 0.2, {0.01, 0.9, "a fraction from 0.01 to 0.9"}));
  if (fit.find("hold_out") != nullptr && fit.find("until") != nullptr)
    fit.find("until")->fail("stands beside hold_out; give only one of them");
}

void make_for_fit(Scene& scene) {
  const Value* given = section(*scene.config, "fit");
  if (given == nullptr) refuse(scene.file, "has no `fit` section, which names a `recording` and what to `vary`");
  if (std::ranges::any_of(scene.trees, [](const Tree& tree) { return !tree.variants.empty(); }))
    given->fail("needs one scene, but an object has `variants`; give it the shape that was recorded");
  strip(scene);
  if (const Value* on_stand = given->find("on_stand"); on_stand != nullptr && on_stand->as_flag()) put_on_stand(scene);
  Fit fit;
  for (const Value& entry : given->find("vary")->entries) add_unknowns(entry, scene, fit);
  fit.recordings = read_recordings(*given, scene);
  fit.window = number_or(*given, "window", fit.window, range::positive);
  fit.hold_out = number_or(*given, "hold_out", fit.hold_out, range::fraction);
  if (const Value* until = given->find("until")) fit.until = until->as_number(range::positive);

  // The columns are then in the order of the draws.
  Parameter all{"fit", {}};
  for (const Parameter& parameter : scene.parameters)
    std::ranges::copy(parameter.columns, std::back_inserter(all.columns));
  scene.parameters.assign(all.columns.empty() ? 0 : 1, all);
  for (Tree& tree : scene.trees) {
    for (Joint& joint : tree.joints) {
      fit.joints.push_back(
          {std::exchange(joint.delay, 0), joint.kp, joint.kind == JointKind::prismatic, joint.mimic.has_value()});
    }
  }
  const auto has_torque = [](const Fit::Recording& recording) {
    return std::ranges::count(recording.columns, "torque", &Fit::Column::role) > 0;
  };
  if (std::ranges::any_of(fit.recordings, has_torque)) {
    const Value type{.kind = Value::Kind::scalar, .key = "type", .text = "joint_torque"};
    read_sensors({.kind = Value::Kind::list, .items = {{.kind = Value::Kind::map, .entries = {type}}}}, scene);
  }
  scene.fit = std::make_shared<const Fit>(std::move(fit));
}

}  // namespace droves::scene
