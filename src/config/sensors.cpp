#include <algorithm>
#include <array>
#include <cmath>

#include "base/messages.hpp"
#include "config/camera.hpp"
#include "config/parts.hpp"
#include "config/properties.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

bool has_triangles(const Scene& scene) {
  const auto has_any = [](const Link& link) {
    return std::ranges::any_of(link.shapes, [](const Shape& shape) { return shape.triangles != nullptr; });
  };
  return std::ranges::any_of(scene.trees, [&](const Tree& tree) {
    return std::ranges::any_of(tree.links, has_any) || std::ranges::any_of(tree.variants, has_any);
  });
}

constexpr int most_rays = 65536;
constexpr int most_contacts = 4096;
constexpr int most_delayed_steps = 1000;  ///< [steps]

/// Neighbouring columns of a reading that share a unit. One without a name is exact: an index or a count.
struct Channel {
  std::string name;
  int columns;
};

struct SensorType {
  std::string name;
  Names keys;
  std::vector<Channel> channels;
};

/// In the order of SensorKind.
const std::vector<SensorType>& sensor_types() {
  static const std::vector<SensorType> types{
      {"imu", {"link", "position", "orientation"}, {{"acceleration", 3}, {"angular_velocity", 3}, {"gravity", 3}}},
      {"joint_position", {"joints"}, {{"position", 1}}},
      {"joint_velocity", {"joints"}, {{"velocity", 1}}},
      {"joint_torque", {"joints"}, {{"torque", 1}}},
      {"link_velocity", {"links", "axes"}, {{"linear", 3}, {"angular", 3}}},
      {"height_scan", {"link", "position", "size", "spacing"}, {{"height", 1}}},
      {"rays", {"link", "position", "orientation", "directions", "fan", "grid", "range"}, {{"distance", 1}}},
      {"contact_force", {"links", "against"}, {{"force", 3}, {"mean", 3}, {"peak", 1}}},
      {"air_time", {"links", "threshold"}, {{"air", 1}, {"contact", 1}, {"flight", 1}}},
      {"contact_list", {"links", "capacity"}, {{"", 2}, {"point", 3}, {"normal", 3}, {"force", 3}, {"", 1}}},
      {"camera", camera_keys(), {{"pixel", 1}}}};
  return types;
}

void read_mount(const Value& entry, Scene& scene, Sensor& sensor) {
  sensor.links = {pick_one(required(entry, "link"), parts_of(scene, &Tree::links), "link")};
  Eigen::Vector3d position = Eigen::Vector3d::Zero();
  Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();
  if (const Value* given = entry.find("position")) {
    given->read_vector({"x", "y", "z"}, range::finite, {position.data(), 3});
  }
  if (const Value* given = entry.find("orientation")) {
    given->read_vector({"x", "y", "z", "w"}, range::finite, {orientation.coeffs().data(), 4});
  }
  normalize_orientation(entry, orientation, scene.warnings);
  sensor.X_LS = Eigen::Translation3d(position) * orientation;
}

void read_sensed_joints(const Value& entry, const Scene& scene, Sensor& sensor) {
  const Value every{.kind = Value::Kind::scalar, .place = entry.place, .text = "*"};
  const Value* given = entry.find("joints");
  sensor.joints = pick_all(given != nullptr ? *given : every, parts_of(scene, &Tree::joints), "moving joint");
  sensor.shape = {std::ssize(sensor.joints)};
}

void read_sensed_links(const Value& entry, const Scene& scene, Sensor& sensor) {
  std::vector<Part> links = parts_of(scene, &Tree::links);
  sensor.links = pick_all(required(entry, "links"), links, "link");
  sensor.shape = {std::ssize(sensor.links)};
  if (const Value* against = entry.find("against")) {
    if (scene.ground) links.push_back({Sensor::ground, {"ground"}});
    sensor.against = pick_all(*against, links, "link");
    sensor.shape.push_back(std::ssize(sensor.against));
  }
  if (const Value* axes = entry.find("axes")) sensor.link_axes = axes->as_choice({"world", "link"}) == "link";
  if (const Value* threshold = entry.find("threshold")) sensor.threshold = threshold->as_number(range::not_negative);
}

void check_ray_count(const Value& source, double count) {
  if (count <= most_rays) return;
  source.fail("has " + short_text(count) + " points, expected at most " + std::to_string(most_rays));
}

/// Points about the origin of the sensor's x-y plane, which look along its -z.
void read_grid(const Value& grid, Sensor& sensor) {
  Eigen::Array2d size{1.6, 1.0};
  double spacing = 0.1;
  if (const Value* given = grid.find("size")) given->read_vector({"x", "y"}, range::not_negative, {size.data(), 2});
  if (const Value* given = grid.find("spacing")) spacing = given->as_number(range::positive);
  const Eigen::Array2d gaps = (size / spacing + 1e-6).floor();
  check_ray_count(grid, (gaps + 1).prod());
  sensor.shape = {std::lround(gaps.x()) + 1, std::lround(gaps.y()) + 1};
  for (int i = 0; i < sensor.shape[0]; ++i) {
    for (int j = 0; j < sensor.shape[1]; ++j) {
      sensor.rays.push_back({.origin = {(i - gaps.x() / 2) * spacing, (j - gaps.y() / 2) * spacing, 0}});
    }
  }
}

/// One angle, or `count` of them that are evenly spaced, ends included.
std::vector<double> read_angles(const Value* angles) {
  if (angles == nullptr) return {0};
  if (angles->kind == Value::Kind::scalar) return {angles->as_number(range::finite)};
  angles->allow_keys({"from", "to", "count"});
  const double from = required(*angles, "from").as_number(range::finite);
  const double to = required(*angles, "to").as_number(range::finite);
  const auto count = static_cast<int>(required(*angles, "count").as_whole_number(2, most_rays));
  std::vector<double> spread(count);
  for (int i = 0; i < count; ++i) spread[i] = std::lerp(from, to, i / (count - 1.0));
  return spread;
}

void read_fan(const Value& fan, Sensor& sensor) {
  fan.allow_keys({"azimuth", "elevation"});
  const std::vector<double> azimuths = read_angles(fan.find("azimuth"));
  const std::vector<double> elevations = read_angles(fan.find("elevation"));
  check_ray_count(fan, static_cast<double>(azimuths.size() * elevations.size()));
  sensor.shape = {std::ssize(elevations), std::ssize(azimuths)};
  for (const double up : elevations) {
    for (const double left : azimuths) {
      sensor.rays.push_back(
          {.direction = {std::cos(up) * std::cos(left), std::cos(up) * std::sin(left), std::sin(up)}});
    }
  }
}

void read_directions(const Value& directions, Sensor& sensor) {
  if (directions.as_list().empty()) directions.fail("is empty, expected directions such as [[1, 0, 0]]");
  check_ray_count(directions, static_cast<double>(directions.items.size()));
  for (const Value& item : directions.items) {
    Eigen::Vector3d direction = Eigen::Vector3d::Zero();
    item.read_vector({"x", "y", "z"}, range::finite, {direction.data(), 3});
    if (direction.norm() < range::smallest) item.fail("is zero, expected a direction such as [1, 0, 0]");
    sensor.rays.push_back({.direction = direction.normalized()});
  }
  sensor.shape = {std::ssize(sensor.rays)};
}

void read_rays(const Value& entry, Sensor& sensor) {
  const Value* directions = entry.find("directions");
  const Value* fan = entry.find("fan");
  const Value* grid = entry.find("grid");
  if (std::ranges::count(std::array{directions, fan, grid}, nullptr) != 2) {
    entry.fail("needs exactly one of `directions`, `fan` and `grid`");
  }
  if (directions != nullptr) read_directions(*directions, sensor);
  if (fan != nullptr) read_fan(*fan, sensor);
  if (grid != nullptr) {
    grid->allow_keys({"size", "spacing"});
    read_grid(*grid, sensor);
  }
  if (const Value* given = entry.find("range")) sensor.range = given->as_number(range::positive);
}

void read_contact_list(const Value& entry, const Scene& scene, Sensor& sensor) {
  if (const Value* links = entry.find("links")) sensor.links = pick_all(*links, parts_of(scene, &Tree::links), "link");
  const Value* capacity = entry.find("capacity");
  sensor.shape = {capacity != nullptr ? static_cast<std::int64_t>(capacity->as_whole_number(1, most_contacts)) : 16};
}

/// Reads the keys of the sensor's own type, and sets the shape of its reading but for the columns.
void read_subject(const Value& entry, Scene& scene, Sensor& sensor) {
  switch (sensor.kind) {
    case SensorKind::imu:
      return read_mount(entry, scene, sensor);
    case SensorKind::joint_position:
    case SensorKind::joint_velocity:
    case SensorKind::joint_torque:
      return read_sensed_joints(entry, scene, sensor);
    case SensorKind::link_velocity:
    case SensorKind::contact_force:
    case SensorKind::air_time:
      return read_sensed_links(entry, scene, sensor);
    case SensorKind::height_scan:
      if (!scene.ground && !has_triangles(scene))
        entry.fail("has nothing to scan; add `ground`, `terrain` or a fixed concave mesh");
      read_mount(entry, scene, sensor);
      return read_grid(entry, sensor);
    case SensorKind::rays:
      read_mount(entry, scene, sensor);
      return read_rays(entry, sensor);
    case SensorKind::contact_list:
      return read_contact_list(entry, scene, sensor);
    case SensorKind::camera:
      return read_camera(entry, scene);
  }
}

/// From one number for all channels, or a map with one for some of them.
double deviation_of(const Value* given, const SensorType& type, const Channel& channel) {
  if (given == nullptr || channel.name.empty()) return 0;
  if (given->kind != Value::Kind::map) return given->as_number(range::not_negative);
  Names names = names_of(type.channels);
  std::erase(names, "");
  given->allow_keys(names);
  const Value* own = given->find(channel.name);
  return own != nullptr ? own->as_number(range::not_negative) : 0;
}

double read_delay(const Value& delay, double timestep) {
  const double steps = std::round(delay.as_number(range::not_negative) / timestep);
  if (steps > most_delayed_steps) {
    delay.fail("is " + short_text(steps) + " steps, expected at most " + std::to_string(most_delayed_steps) + " (" +
               short_text(most_delayed_steps * timestep) + " s)");
  }
  return delay.as_number(range::not_negative);
}

void add_sensor(const Value& entry, Scene& scene) {
  if (entry.as_map().empty()) entry.fail("is empty, expected a sensor such as {type: joint_position}");
  const Names types = names_of(sensor_types());
  const auto kind = std::ranges::find(types, required(entry, "type").as_choice(types)) - types.begin();
  const SensorType& type = sensor_types()[kind];
  Names keys{"name", "type", "noise", "bias", "delay"};
  keys.insert(keys.end(), type.keys.begin(), type.keys.end());
  entry.allow_keys(keys);

  const Value* name = entry.find("name");
  Sensor& sensor =
      scene.sensors.emplace_back(Sensor{name != nullptr ? name->as_text() : type.name, static_cast<SensorKind>(kind)});
  read_subject(entry, scene, sensor);
  for (const Channel& channel : type.channels) {
    const SensorError error{deviation_of(entry.find("noise"), type, channel),
                            deviation_of(entry.find("bias"), type, channel)};
    sensor.columns.insert(sensor.columns.end(), channel.columns, error);
  }
  if (sensor.columns.size() > 1) sensor.shape.push_back(std::ssize(sensor.columns));
  if (const Value* delay = entry.find("delay")) sensor.delay = read_delay(*delay, scene.timestep);
}

}  // namespace

void read_sensors(const Value& list, Scene& scene) {
  for (const Value& entry : list.as_list()) {
    add_sensor(entry, scene);
    const std::string& name = scene.sensors.back().name;
    if (std::ranges::count(scene.sensors, name, &Sensor::name) > 1)
      refuse(entry.place, "the name " + quote(name) + " is already taken; give each sensor a `name` of its own");
  }
}

}  // namespace droves::scene
