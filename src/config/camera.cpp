#include "config/camera.hpp"

#include "base/messages.hpp"
#include "config/parts.hpp"
#include "config/properties.hpp"

namespace droves::scene {
namespace {

constexpr int longest_side = 4096;    ///< a pixel's place is part of its random key
constexpr int longest_period = 1000;  ///< [steps]

void read_size(const Value& size, Camera& camera) {
  Eigen::Array2d sides(camera.width, camera.height);
  size.read_vector({"x", "y"}, range::finite, {sides.data(), 2});
  if ((sides < 1 || sides > longest_side || sides != sides.floor()).any())
    size.fail("is " + short_text(sides[0]) + " by " + short_text(sides[1]) +
              ", expected a width and a height of 1 to " + std::to_string(longest_side) + " pixels, such as [64, 48]");
  camera.width = static_cast<int>(sides[0]);
  camera.height = static_cast<int>(sides[1]);
}

void read_aim(const Value& entry, Scene& scene, Camera& camera) {
  const Value* orientation = entry.find("orientation");
  if (orientation != nullptr)
    orientation->read_vector({"x", "y", "z", "w"}, range::finite, {camera.orientation.coeffs().data(), 4});
  normalize_orientation(entry, camera.orientation, scene.warnings);
  const Value* look_at = entry.find("look_at");
  if (look_at == nullptr) return;
  if (orientation != nullptr) look_at->fail("stands beside orientation; give only one of them");
  Eigen::Vector3d target = Eigen::Vector3d::Zero();
  look_at->read_vector({"x", "y", "z"}, range::finite, {target.data(), 3});
  const Eigen::Vector3d ahead = target - camera.position;
  if (ahead.norm() < range::smallest) look_at->fail("is the camera's own position, expected a point before it");
  camera.orientation = Eigen::AngleAxisd(std::atan2(ahead.y(), ahead.x()), Eigen::Vector3d::UnitZ()) *
                       Eigen::AngleAxisd(std::atan2(-ahead.z(), ahead.head<2>().norm()), Eigen::Vector3d::UnitY());
}

int read_period(const Value& rate, Scene& scene) {
  const double asked = rate.as_number(range::positive);
  const double steps = std::max(std::round(1 / (asked * scene.timestep)), 1.0);
  if (steps > longest_period)
    rate.fail("is one image in " + short_text(steps) + " steps, expected at most " + std::to_string(longest_period));
  const double actual = 1 / (steps * scene.timestep);
  if (std::abs(actual / asked - 1) > 0.1)
    warn(scene.warnings, rate.place,
         rate.path + " becomes " + short_text(actual) + " Hz, as images are whole steps apart");
  return static_cast<int>(steps);
}

void refuse_keys_of_other_outputs(const Value& entry, ImageKind output) {
  for (const Value& value : entry.entries) {
    if (output != ImageKind::depth && contains({"min_range", "noise_growth", "holes"}, value.key))
      value.fail("is only for `output: depth`");
    if (output != ImageKind::color && contains({"shadows", "antialias"}, value.key))
      value.fail("is only for `output: color`");
    if (output == ImageKind::segmentation && contains({"noise", "bias"}, value.key))
      value.fail("is not for `output: segmentation`, whose pixels are exact");
  }
}

}  // namespace

Names camera_keys() {
  return keys_with({"link", "orientation", "look_at", "size", "range", "output", "geometry", "hide", "rate",
                    "min_range", "noise_growth", "holes", "shadows", "antialias"},
                   properties_in({Section::camera}));
}

void read_camera(const Value& entry, Scene& scene) {
  Sensor& sensor = scene.sensors.back();
  Camera& camera = sensor.camera;
  const std::vector<Part> links = parts_of(scene, &Tree::links);
  if (const Value* link = entry.find("link")) {
    const auto is_world = [](const Part& part) { return contains(part.names, "world"); };
    if (link->text != "world" || std::ranges::any_of(links, is_world)) sensor.links = {pick_one(*link, links, "link")};
  }
  read_properties(entry, properties_in({Section::camera}), scene, 0, static_cast<int>(scene.sensors.size()) - 1);
  read_aim(entry, scene, camera);
  if (const Value* size = entry.find("size")) read_size(*size, camera);
  if (const Value* output = entry.find("output")) {
    const Names outputs{"depth", "segmentation", "color"};
    camera.output = static_cast<ImageKind>(std::ranges::find(outputs, output->as_choice(outputs)) - outputs.begin());
  }
  refuse_keys_of_other_outputs(entry, camera.output);
  if (const Value* geometry = entry.find("geometry"))
    camera.sees_visuals = geometry->as_choice({"collision", "visual"}) == "visual";
  if (const Value* hide = entry.find("hide")) camera.hidden = pick_all(*hide, links, "link");
  if (const Value* rate = entry.find("rate")) camera.period = read_period(*rate, scene);
  if (const Value* shadows = entry.find("shadows")) camera.shadows = shadows->as_flag();
  if (const Value* antialias = entry.find("antialias")) camera.antialias = antialias->as_flag();

  sensor.range = number_or(entry, "range", sensor.range, range::positive);
  camera.min_range = number_or(entry, "min_range", 0, range::not_negative);
  if (camera.min_range >= sensor.range)
    entry.find("min_range")->fail("is not below the range, so no pixel would have a depth");
  camera.noise_growth = number_or(entry, "noise_growth", 0, range::not_negative);
  camera.holes = number_or(entry, "holes", 0, range::fraction);
  sensor.shape = {camera.height, camera.width};
  if (camera.output == ImageKind::color) sensor.shape.push_back(3);
}

}  // namespace droves::scene
