#include "simulator/sensor_bank.hpp"

#include "droves/error.hpp"
#include "model/convert.hpp"
#include "model/layout.hpp"
#include "scene/scene.hpp"

namespace droves {
namespace {

using kernels::none;
using scene::SensorKind;

static_assert(scene::Sensor::ground == none);

bool is_mounted(SensorKind kind) {
  return kind == SensorKind::imu || kind == SensorKind::height_scan || kind == SensorKind::rays ||
         kind == SensorKind::camera;
}

/// The index of the draw that gives a sensor its delay, or none.
int delay_draw(const scene::Scene& scene, int sensor) {
  const auto found =
      std::ranges::find(scene.draws, scene::Quantity{scene::Field::sensor_delay, 0, sensor}, &scene::Draw::quantity);
  return found == scene.draws.end() ? none : static_cast<int>(found - scene.draws.begin());
}

void check_size(const scene::Scene& scene) {
  constexpr std::int64_t most = 1 << 24;  // a number's place is part of its random key
  std::int64_t numbers = 0;
  for (int s = 0; s < std::ssize(scene.sensors); ++s)
    numbers += (scene.sensors[s].is_camera() ? 0 : scene.sensors[s].width()) * (longest_sensor_delay(scene, s) + 1);
  if (numbers <= most) return;
  throw InputError(scene.file + ": the sensors keep " + std::to_string(numbers) +
                   " numbers for each world, expected at most " + std::to_string(most) +
                   "; use fewer rays or shorter delays");
}

/// All of a sensor's record but its places in the tables.
template <class Real>
kernels::SensorInfo<Real> describe(const scene::Sensor& sensor, const model::FlatModel<Real>& flat) {
  kernels::SensorInfo<Real> info{};
  info.kind = sensor.kind;
  info.columns = static_cast<int>(sensor.columns.size());
  info.width = sensor.is_camera() ? kernels::Snapshot<Real>::size(static_cast<int>(flat.bodies.size()))
                                  : static_cast<int>(sensor.width());
  info.period = sensor.camera.period;
  info.link_axes = sensor.link_axes;
  info.threshold = model::to_real<Real>(sensor.threshold);
  info.lowest = sensor.kind == SensorKind::rays || sensor.kind == SensorKind::air_time ? 0 : -kernels::boundless<Real>;
  info.highest = sensor.kind == SensorKind::rays ? model::to_real<Real>(sensor.range) : kernels::boundless<Real>;
  info.body = none;
  if (is_mounted(sensor.kind) && !sensor.links.empty()) {
    const kernels::LinkFrame<Real>& link = flat.links[sensor.links.front()];
    info.body = link.body;
    // A scan's offset does not tilt with its link, so it goes into the probes.
    info.X_BS = sensor.kind == SensorKind::height_scan ? link.X_BL : link.X_BL * model::to_pose<Real>(sensor.X_LS);
  }
  return info;
}

template <class Real>
void add_probes(const scene::Sensor& sensor, const kernels::Pose<Real>& X_BS,
                std::vector<kernels::Probe<Real>>& probes) {
  using model::to_vector;
  for (const scene::SensorRay& ray : sensor.rays) {
    const kernels::Vec3<Real> origin = sensor.kind == SensorKind::rays ? X_BS * to_vector<Real>(ray.origin)
                                                                       : to_vector<Real>(sensor.X_LS * ray.origin);
    probes.push_back({origin, none, rotate(X_BS.rotation, to_vector<Real>(ray.direction)), none});
  }
  if (!sensor.rays.empty()) return;
  for (const int joint : sensor.joints) probes.push_back({{}, joint, {}, none});
  for (const int link : sensor.links) {
    if (sensor.against.empty()) probes.push_back({{}, link, {}, kernels::anything});
    for (const int other : sensor.against) probes.push_back({{}, link, {}, other});
  }
}

}  // namespace

int longest_sensor_delay(const scene::Scene& scene, int sensor) {
  const int draw = delay_draw(scene, sensor);
  return static_cast<int>(
      std::lround((draw == none ? scene.sensors[sensor].delay : scene.draws[draw].highest) / scene.timestep));
}

template <class Real>
SensorBank<Real>::SensorBank(const scene::Scene& scene, const model::FlatModel<Real>& flat, Storage& storage) {
  check_size(scene);
  std::vector<kernels::SensorInfo<Real>> infos;
  std::vector<kernels::Probe<Real>> probes;
  std::vector<kernels::ColumnError<Real>> errors;
  for (const scene::Sensor& sensor : scene.sensors) {
    const auto index = static_cast<int>(infos.size());
    kernels::SensorInfo<Real>& info = infos.emplace_back(describe(sensor, flat));
    info.delay = longest_sensor_delay(scene, index);
    info.delay_draw = delay_draw(scene, index);
    delays_.push_back(info.delay);
    info.first_probe = static_cast<int>(probes.size());
    add_probes(sensor, info.X_BS, probes);
    info.probes = static_cast<int>(probes.size()) - info.first_probe;
    info.first_column = static_cast<int>(errors.size());
    for (const auto [noise, bias] : sensor.columns) {
      errors.push_back({model::to_real<Real>(noise), model::to_real<Real>(bias)});
    }

    info.first_number = static_cast<int>(numbers_);
    numbers_ += info.width;
    shapes_.push_back(sensor.is_camera() ? Array::Shape{info.width} : sensor.shape);
    info.ring = tables_.memory_width;
    info.tallies = info.ring + info.slots() * info.width;
    tables_.memory_width = info.tallies + info.probes * kernels::tallies_of(info.kind);
    sees_every_step_ |= kernels::tallies_of(info.kind) > 0;
    longest_reach_ = std::max(longest_reach_, info.reach());
    if (sensor.kind == SensorKind::imu) changes_ = flat.constants.nv;
    if (sensor.kind == SensorKind::air_time || sensor.kind == SensorKind::contact_list)
      sites_ = model::warm_capacity(flat);
    if (is_mounted(sensor.kind) || sensor.kind == SensorKind::link_velocity) {
      tables_.pose_delay = std::max(tables_.pose_delay, info.reach());
    }
  }
  tables_.samples = static_cast<int>(scene.draws.size());
  tables_.ground = scene.ground.has_value();
  tables_.infos = storage.upload(infos);
  tables_.probes = storage.upload(probes);
  tables_.errors = storage.upload(errors);
}

template <class Real>
std::size_t SensorBank<Real>::bytes_per_world() const {
  if (!tables_.any()) return 0;
  return (numbers_ + tables_.memory_width + changes_) * sizeof(Real) + sites_ * sizeof(kernels::ContactSite<Real>) +
         sizeof(*tables_.steps) + shapes_.size();
}

template <class Real>
void SensorBank<Real>::allocate(Storage& storage, kernels::Batch<Real>& batch) {
  if (!tables_.any()) return;
  if (changes_ > 0) storage.reserve(batch.velocity_change, {changes_});
  if (sites_ > 0) storage.reserve(batch.contact_sites, {sites_});
  storage.keep("sensor_memory", tables_.memory, {tables_.memory_width});
  storage.keep("sensor_steps", tables_.steps, {});
  storage.reserve(tables_.due, {std::ssize(shapes_)});
  std::vector<Real*> pointers(shapes_.size());
  for (std::size_t s = 0; s < shapes_.size(); ++s)
    readings_.push_back(storage.keep("readings", pointers[s], shapes_[s]));
  tables_.readings = storage.upload(pointers);
}

template class SensorBank<float>;
template class SensorBank<double>;

}  // namespace droves
