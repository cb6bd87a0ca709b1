#include "study/pictures.hpp"

#include <png.h>

#include <boost/beast/core/detail/base64.hpp>

#include "droves/renderer.hpp"
#include "model/numbering.hpp"
#include "robot/kinematics.hpp"
#include "scene/properties.hpp"

namespace droves::study {
namespace {

constexpr int width = 160, height = 120;

/// One row of a study, by the names of its columns.
struct Row {
  const analysis::Study& study;
  std::int64_t index;

  [[nodiscard]] double value(const std::string& name, double otherwise) const {
    const auto column = std::ranges::find(study.columns, name, &ResultColumn::name);
    return column == study.columns.end() ? otherwise : study.rows.columns[column - study.columns.begin()][index];
  }
};

/// X_WR. A fixed root stands where the config and its draws put it.
Eigen::Isometry3d root_pose(const scene::Scene& scene, int t, const Row& row, std::span<const double> samples) {
  const scene::Tree& tree = scene.trees[t];
  const auto number = [&](scene::Field field, int part = 0) {
    const scene::Quantity quantity{field, t, 0, part};
    if (tree.floating) return row.value(tree.name + "." + property_of(field).name + "." + "xyzw"[part], 0);
    const auto draw = std::ranges::find(scene.draws, quantity, &scene::Draw::quantity);
    return draw == scene.draws.end() ? nominal_value(scene, quantity) : samples[draw - scene.draws.begin()];
  };
  using enum scene::Field;
  Eigen::Quaterniond R_WR(number(orientation, 3), number(orientation, 0), number(orientation, 1),
                          number(orientation, 2));
  if (!tree.floating) {
    R_WR = Eigen::AngleAxisd(number(yaw), Eigen::Vector3d::UnitZ()) *
           Eigen::AngleAxisd(number(pitch), Eigen::Vector3d::UnitY()) *
           Eigen::AngleAxisd(number(roll), Eigen::Vector3d::UnitX()) * R_WR;
  }
  return Eigen::Translation3d(number(position, 0), number(position, 1), number(position, 2)) * R_WR.normalized();
}

/// As from Simulator::link_poses.
std::vector<double> final_poses(const scene::Scene& scene, const Row& row, std::span<const double> samples) {
  const model::Names joints = model::Names::of_joints(scene);
  auto name = joints.listed().begin();
  std::vector<double> poses;
  for (int t = 0; t < std::ssize(scene.trees); ++t) {
    const scene::Tree& tree = scene.trees[t];
    std::vector<double> positions(tree.joints.size());
    for (double& position : positions) position = row.value(*name++ + ".position", 0);
    const std::vector<Eigen::Isometry3d> X_WL = link_poses(tree, root_pose(scene, t, row, samples), positions);
    for (std::size_t l = 0; l < X_WL.size(); ++l) {
      if (tree.links[l].hidden) continue;
      const Eigen::Vector3d p = X_WL[l].translation();
      const Eigen::Quaterniond q(X_WL[l].linear());
      poses.insert(poses.end(), {p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w()});
    }
  }
  return poses;
}

std::string address_of(const Array& pixels) {
  namespace base64 = boost::beast::detail::base64;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels.data(), 0, nullptr) == 0) throw std::bad_alloc();
  std::string text(base64::encoded_size(size), '\0');
  base64::encode(text.data(), png.data(), size);
  return "data:image/png;base64," + text;
}

}  // namespace

void add_pictures(analysis::Study& study, const Config& config) {
  const auto renderer = std::make_shared<std::optional<Renderer>>();
  study.picture = [&study, config, renderer](std::int64_t index) {
    if (!*renderer)
      renderer->emplace(
          config, RendererSettings{.width = width, .height = height, .visuals = false, .device = "cpu", .threads = 1});
    const Row row{study, index};
    std::vector<double> samples;
    for (const scene::Draw& draw : config.scene().draws)
      samples.push_back(row.value(draw.name, row.value(draw.group, draw.nominal)));
    const std::vector<double> poses = final_poses(config.scene(), row, samples);
    if (!std::ranges::all_of(poses, [](double number) { return std::isfinite(number); })) return std::string();
    const Subject subject = (*renderer)->subject(poses, samples);
    return address_of((*renderer)->render(poses, samples, {&subject, 1}));
  };
}

}  // namespace droves::study
