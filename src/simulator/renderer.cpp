#include "droves/renderer.hpp"

#include "appearance/scene_meshes.hpp"
#include "appearance/seen_meshes.hpp"
#include "backend/choose_device.hpp"
#include "backend/render.hpp"
#include "model/convert.hpp"
#include "model/terrain.hpp"
#include "simulator/room.hpp"
#include "simulator/shots.hpp"

namespace droves {
namespace {

using Snapshot = kernels::Snapshot<float>;

constexpr float half_opaque = 0.5F;
constexpr double narrower_fov = 0.6;  ///< across the picture's shorter side [rad]
constexpr double room_around = 1.1;   ///< the radius that fills that side, over the subject's
constexpr double usual_elevation = 0.35, usual_azimuth = -0.95;  ///< of the eye, from the subject [rad]

Eigen::Isometry3d pose_at(std::span<const double> poses, std::size_t link) {
  const double* numbers = &poses[Snapshot::pose_size * link];
  return Eigen::Translation3d(Eigen::Vector3d(numbers)) * Eigen::Quaterniond(numbers + 3).normalized();
}

}  // namespace

struct Renderer::Parts {
  Parts(Config given, RendererSettings chosen)
      : config(std::move(given)),
        settings(std::move(chosen)),
        device(choose_device(settings.device)),
        links(appearance::listed_links(config.scene())),
        source(config.scene(), settings.visuals),
        tables(device, 1),
        of_links(links.size()) {}

  /// A link as the last world had it.
  struct Link {
    std::optional<std::vector<double>> shaping;
    std::vector<kernels::Drawable<float>> drawables;
    Eigen::AlignedBox3d box;
  };

  Config config;
  RendererSettings settings;
  Device device;
  std::vector<scene::LinkIndex> links;
  appearance::SceneMeshes source;
  appearance::SeenMeshes seen;
  Storage tables;
  PlacedMeshes<float> placed;
  std::vector<Link> of_links;
  model::FlatTerrain<float> terrain;
  kernels::Terrain<float> placed_terrain;

  void expect_sizes(std::span<const double> poses, std::span<const double> samples, std::size_t instants) const {
    const auto expect = [](const char* name, std::size_t given, std::size_t wanted) {
      if (given != wanted)
        throw InputError(name + (" has " + std::to_string(given)) + " numbers, expected " + std::to_string(wanted));
    };
    expect("poses", poses.size(), instants * links.size() * Snapshot::pose_size);
    expect("samples", samples.size(), config.scene().draws.size());
  }

  /// Renews the links that these samples give another size or colour.
  void shape(std::span<const double> samples) {
    std::vector<Mesh> meshes;
    std::vector<int> owners;
    for (int l = 0; l < std::ssize(links); ++l) {
      std::vector<double> shaping;
      for (const int sample : appearance::shaping_samples(config.scene(), links[l])) shaping.push_back(samples[sample]);
      if (of_links[l].shaping == shaping) continue;
      std::ranges::move(source.of(links[l], samples), std::back_inserter(meshes));
      of_links[l] = {shaping, {}, {}};
      owners.resize(meshes.size(), l);
    }
    const std::vector<appearance::SeenMeshes::Seen> made = seen.of(meshes);
    for (std::size_t i = 0; i < made.size(); ++i) {
      if (!made[i]) continue;
      const auto [red, green, blue, opacity] = meshes[i].colour;
      Link& link = of_links[owners[i]];
      link.drawables.push_back({.pose = owners[i],
                                .is_translucent = opacity < half_opaque,
                                .colour = {{{red}, {green}, {blue}}},
                                .mesh = placed.of(*made[i], tables)});
      for (const auto& [x, y, z] : meshes[i].vertices) link.box.extend(Eigen::Vector3d(x, y, z));
    }
  }

  /// Around the links of the trees for which `is_chosen` holds.
  template <class IsChosen>
  [[nodiscard]] Eigen::AlignedBox3d box_around(std::span<const double> poses, IsChosen is_chosen) const {
    Eigen::AlignedBox3d box;
    for (std::size_t l = 0; l < links.size(); ++l) {
      const Eigen::Isometry3d X_WL = pose_at(poses, l);
      if (!X_WL.matrix().allFinite() || !is_chosen(config.scene().trees[links[l].tree], X_WL.translation())) continue;
      box.extend(X_WL.translation());
      if (!of_links[l].box.isEmpty()) box.extend(of_links[l].box.transformed(X_WL));
    }
    return box;
  }

  /// X_WC. The eye rises as far as it must to see over the terrain.
  [[nodiscard]] Eigen::Isometry3d aim_at(const Subject& subject) const {
    constexpr int looks = 32;
    const Eigen::Vector3d centre(subject.centre.data());
    const double distance = room_around * subject.radius / std::tan(narrower_fov / 2);
    const Eigen::Vector3d level(std::cos(usual_azimuth), std::sin(usual_azimuth), 0);
    const kernels::Terrain<float> ground = terrain.view(model::in_place);
    double elevation = usual_elevation;
    for (int i = looks / 4; i <= looks && ground.exists(); ++i) {
      const double away = distance * i / looks;
      const Eigen::Vector3f point = (centre + away * level).cast<float>();
      elevation =
          std::max(elevation, std::atan2(ground.height_at(point.x(), point.y()) + subject.radius - centre.z(), away));
    }
    const Eigen::Quaterniond R_WC = Eigen::AngleAxisd(usual_azimuth + kernels::pi<double>, Eigen::Vector3d::UnitZ()) *
                                    Eigen::AngleAxisd(elevation, Eigen::Vector3d::UnitY());
    return Eigen::Translation3d(centre - distance * (R_WC * Eigen::Vector3d::UnitX())) * R_WC;
  }

  /// The eye is the pose after the links'.
  [[nodiscard]] std::vector<float> snapshots_of(std::span<const double> poses,
                                                std::span<const Subject> subjects) const {
    const auto count = static_cast<int>(links.size());
    std::vector<float> numbers(subjects.size() * Snapshot::size(count + 1));
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      const Snapshot snapshot{&numbers[i * Snapshot::size(count + 1)]};
      const Eigen::Isometry3d X_WC = aim_at(subjects[i]);
      snapshot.set_head(0, model::to_vector<float>(X_WC.translation()));
      const Eigen::Translation3d X_OW(-X_WC.translation());
      for (int l = 0; l < count; ++l) snapshot.set_pose(l, model::to_pose<float>(X_OW * pose_at(poses, i * count + l)));
      snapshot.set_pose(count, model::to_pose<float>(X_OW * X_WC));
    }
    return numbers;
  }
};

Renderer::Renderer(const Config& config, const RendererSettings& settings) {
  constexpr int longest_side = 4096;
  if (std::min(settings.width, settings.height) < 1 || std::max(settings.width, settings.height) > longest_side) {
    throw InputError("the size is " + std::to_string(settings.width) + " by " + std::to_string(settings.height) +
                     ", expected 1 to " + std::to_string(longest_side) + " pixels each way");
  }
  parts_ = std::make_unique<Parts>(config, settings);
  if (const auto& terrain = config.scene().terrain) parts_->terrain = model::flatten<float>(*terrain);
  parts_->placed_terrain = parts_->terrain.view([&](const auto& table) { return parts_->tables.upload(table); });
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Subject Renderer::subject(std::span<const double> poses, std::span<const double> samples) {
  parts_->expect_sizes(poses, samples, 1);
  parts_->shape(samples);
  using Point = const Eigen::Vector3d&;
  const auto moves = [](const scene::Tree& tree, Point /*origin*/) { return tree.floating || !tree.joints.empty(); };
  Eigen::AlignedBox3d box = parts_->box_around(
      poses, [&](const scene::Tree& tree, Point origin) { return !tree.is_object && moves(tree, origin); });
  if (box.isEmpty()) box = parts_->box_around(poses, moves);
  if (box.isEmpty())
    box = parts_->box_around(poses, [](const scene::Tree& /*tree*/, Point /*origin*/) { return true; });
  if (box.isEmpty()) return {{}, 1};
  const auto stands = [](const scene::Tree& tree) { return !tree.floating && !tree.joints.empty(); };
  if (std::ranges::any_of(parts_->config.scene().trees, stands)) {
    box.extend(parts_->box_around(poses, [&](const scene::Tree& tree, Point origin) {
      return tree.floating && box.exteriorDistance(origin) < box.sizes().norm();
    }));
  }
  const Eigen::Vector3d centre = box.center();
  return {{centre.x(), centre.y(), centre.z()}, std::max(box.sizes().norm() / 2, 1e-3)};
}

Array Renderer::render(std::span<const double> poses, std::span<const double> samples,
                       std::span<const Subject> subjects) {
  Parts& parts = *parts_;
  parts.expect_sizes(poses, samples, subjects.size());
  const auto [width, height] = std::pair(parts.settings.width, parts.settings.height);
  if (subjects.empty()) return Array::zeros(DataType::byte, {0, height, width, 3}, {});
  parts.shape(samples);
  expect_room(std::ssize(subjects), std::size_t{3} * width * height, parts.device, "the pictures");
  Storage storage(parts.device, std::ssize(subjects));
  std::vector<kernels::Drawable<float>> drawables;
  for (const Parts::Link& link : parts.of_links) std::ranges::copy(link.drawables, std::back_inserter(drawables));

  const auto count = static_cast<int>(parts.links.size());
  kernels::Shot<float> shot;
  shot.lens = {.width = width,
               .height = height,
               .kind = kernels::ImageKind::color,
               .pose = count,
               .fov = {static_cast<float>(2 * std::atan(std::tan(narrower_fov / 2) * width / std::min(width, height)))},
               .range = static_cast<float>(std::max(40 * subjects.front().radius, 20.0)),
               .shadows = true,
               .antialias = true};
  shot.lighting = lighting_of<float>(parts.config.scene());
  shot.drawables = storage.upload(drawables);
  shot.terrain = parts.placed_terrain;
  shot.has_ground = parts.config.scene().ground.has_value();
  shot.worlds = static_cast<int>(subjects.size());
  shot.snapshots = {const_cast<float*>(storage.upload(parts.snapshots_of(poses, subjects)).data),
                    Snapshot::size(count + 1)};
  shot.samples.data = const_cast<float*>(storage.upload(std::vector<float>(samples.begin(), samples.end())).data);
  shot.all_due = true;
  for_each_scratch(shot, [&](auto*& data, int length) { storage.reserve(data, {length}); });
  const Array images = storage.reserve(DataType::byte, {height, width, 3});
  shot.images = images.data();
  backend::render(shot, parts.device, parts.settings.threads);
  return parts.device == Device{} ? images : images.copy_to({});
}

const std::vector<std::string>& Renderer::warnings() const { return parts_->source.warnings; }

}  // namespace droves
