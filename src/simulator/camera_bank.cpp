#include "simulator/camera_bank.hpp"

#include "backend/render.hpp"
#include "model/convert.hpp"
#include "model/numbering.hpp"
#include "scene/colours.hpp"
#include "scene/properties.hpp"
#include "simulator/shots.hpp"

namespace droves {
namespace {

template <class Real>
kernels::Lens<Real> lens_of(const scene::Scene& scene, int index, const model::FlatModel<Real>& flat) {
  const scene::Sensor& sensor = scene.sensors[index];
  const scene::Camera& camera = sensor.camera;
  const auto field = [](const char* name) { return field_named(scene::Section::camera, name); };
  const auto number = [&](const char* name) { return narrowed<Real>(varying(scene, {field(name), 0, index})); };
  kernels::Lens<Real> lens{.width = camera.width,
                           .height = camera.height,
                           .kind = camera.output,
                           .position = narrowed<Real>(varying_vector(scene, field("position"), index)),
                           .orientation = model::to_quaternion<Real>(camera.orientation),
                           .turn = {{number("roll"), number("pitch"), number("yaw")}},
                           .fov = number("fov"),
                           .nearest = model::to_real<Real>(camera.min_range),
                           .range = model::to_real<Real>(sensor.range),
                           .noise = model::to_real<Real>(sensor.columns.front().noise),
                           .bias = model::to_real<Real>(sensor.columns.front().bias),
                           .noise_growth = model::to_real<Real>(camera.noise_growth),
                           .holes = model::to_real<Real>(camera.holes),
                           .shadows = camera.shadows,
                           .antialias = camera.antialias,
                           .number = index};
  if (!sensor.links.empty()) {
    lens.pose = flat.links[sensor.links.front()].body;
    lens.X_BL = flat.links[sensor.links.front()].X_BL;
  }
  return lens;
}

template <class Real>
std::vector<kernels::Drawable<Real>> drawables_of(const scene::Scene& scene, const scene::Sensor& sensor,
                                                  const model::FlatModel<Real>& flat, PlacedMeshes<Real>& meshes,
                                                  Storage& storage) {
  const std::vector<model::TreeStart> starts = model::number_trees(scene);
  const auto tree_of = [&](int link) { return flat.bodies[flat.links[link].body].tree; };
  const auto is_hidden = [&](int link) { return std::ranges::count(sensor.camera.hidden, link) > 0; };
  std::vector<kernels::Drawable<Real>> drawables;
  const auto add = [&](int link, const Eigen::Vector3d& colour) -> kernels::Drawable<Real>& {
    const int tree = tree_of(link);
    return drawables.emplace_back(
        kernels::Drawable<Real>{.pose = flat.links[link].body,
                                .link = flat.links[link].listed,
                                .is_own = !sensor.links.empty() && tree_of(sensor.links.front()) == tree,
                                .colour = narrowed<Real>(colour_of(scene, {tree, link - starts[tree].link}, colour))});
  };

  const scene::Looks& looks = *scene.looks;
  for (int shape = 0; shape < std::ssize(flat.shapes); ++shape) {
    const int link = flat.shapes[shape].link;
    if (!is_hidden(link) && (!sensor.camera.sees_visuals || looks[link].shows_shapes))
      add(link, looks[link].colour).shape = shape;
  }
  for (int link = 0; link < std::ssize(looks) && sensor.camera.sees_visuals; ++link) {
    if (is_hidden(link)) continue;
    for (const scene::Look& look : looks[link].visuals) {
      kernels::Drawable<Real>& drawable = add(link, look.colour);
      drawable.mesh = meshes.of(*look.mesh, storage);
      drawable.X_BS = flat.links[link].X_BL;
      drawable.scale = narrowed<Real>(varying(scene, {scene::Field::scale, tree_of(link)}));
      drawable.variant_sample = varying(scene, {scene::Field::variant, tree_of(link)}).sample;
      drawable.variant = look.variant;
    }
  }
  return drawables;
}

template <class Real>
std::size_t bytes_of_pixel(kernels::ImageKind kind) {
  return kind == kernels::ImageKind::depth   ? sizeof(Real)
         : kind == kernels::ImageKind::color ? 3
                                             : sizeof(std::int32_t);
}

}  // namespace

template <class Real>
CameraBank<Real>::CameraBank(const scene::Scene& scene, const model::FlatModel<Real>& flat, Storage& storage) {
  PlacedMeshes<Real> meshes;
  for (int s = 0; s < std::ssize(scene.sensors); ++s) {
    if (!scene.sensors[s].is_camera()) continue;
    kernels::Shot<Real>& shot = cameras_.emplace_back().shot;
    shot.lens = lens_of(scene, s, flat);
    shot.lighting = lighting_of<Real>(scene);
    shot.drawables = storage.upload(drawables_of(scene, scene.sensors[s], flat, meshes, storage));
    shot.has_ground = scene.ground.has_value();
    shot.samples.stride = static_cast<int>(scene.draws.size());
  }
}

template <class Real>
std::size_t CameraBank<Real>::bytes_per_world() const {
  std::size_t bytes = 0;
  for (const Camera& camera : cameras_) {
    kernels::Shot<Real> shot = camera.shot;
    bytes += bytes_of_pixel<Real>(shot.lens.kind) * shot.lens.width * shot.lens.height + (9 + 7) * sizeof(Real);
    for_each_scratch(shot, [&]<class T>(T*& /*data*/, int count) { bytes += count * sizeof(T); });
  }
  return bytes;
}

template <class Real>
void CameraBank<Real>::allocate(Storage& storage, const SensorBank<Real>& sensors) {
  for (auto& [shot, arrays] : cameras_) {
    const kernels::Lens<Real>& lens = shot.lens;
    for_each_scratch(shot, [&](auto*& data, int count) { storage.reserve(data, {count}); });
    const DataType type = lens.kind == kernels::ImageKind::depth ? data_type_of<Real> : DataType::i32;
    arrays.images = lens.kind == kernels::ImageKind::color
                        ? storage.reserve(DataType::byte, {lens.height, lens.width, 3})
                        : storage.reserve(type, {lens.height, lens.width});
    shot.images = arrays.images.data();
    arrays.intrinsics = storage.reserve(shot.intrinsics, {3, 3});
    arrays.poses = storage.reserve(shot.poses, {7});
    const Array& snapshots = sensors.readings()[lens.number];
    shot.snapshots = {static_cast<Real*>(snapshots.data()), static_cast<int>(snapshots.shape()[1])};
    shot.due = {sensors.tables().due + lens.number, sensors.tables().infos.size};
  }
}

template <class Real>
void CameraBank<Real>::render(const backend::Context<Real>& context, const backend::Backend<Real>& backend,
                              bool all) const {
  for (const Camera& camera : cameras_) {
    kernels::Shot<Real> shot = camera.shot;
    shot.hulls = context.model.hulls;
    shot.meshes = context.model.meshes;
    shot.terrain = context.model.terrain;
    shot.geometry = context.model.values.geometry;
    shot.worlds = context.batch.worlds;
    shot.samples.data = context.batch.samples;
    shot.keys = context.batch.keys;
    shot.all_due = all;
    backend::render(shot, backend.device(), backend.threads());
  }
}

template <class Real>
const CameraArrays* CameraBank<Real>::arrays_of(int sensor) const {
  const auto found = std::ranges::find(cameras_, sensor, [](const Camera& camera) { return camera.shot.lens.number; });
  return found == cameras_.end() ? nullptr : &found->arrays;
}

template class CameraBank<float>;
template class CameraBank<double>;

}  // namespace droves
