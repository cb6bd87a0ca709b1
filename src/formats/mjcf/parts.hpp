#pragma once

#include <nlohmann/json.hpp>

#include "robot/description.hpp"

// The parts of a compiled model. A converted one may have been damaged, so nothing in it is trusted.
namespace droves::scene::mjcf {

using nlohmann::json;

/// Is thrown for a value that the helper never writes.
struct Damaged : std::exception {};

double number_in(const json& value, double lowest = -1e30);
/// From 0 to `count` - 1.
int index_in(const json& value, std::size_t count);
Eigen::Vector3d vector_in(const json& list);
/// The identity if there is no `position`.
Eigen::Isometry3d pose_in(const json& owner);

class ModelReader {
 public:
  ModelReader(const json& model, const std::filesystem::path& file);

  [[nodiscard]] Geom geom(const json& shape, int tree) const;
  ShapeSource shape(const json& shape);
  /// The tree with this number, at one of its `starts`.
  RobotDescription tree(int number, int start);

 private:
  const json& model_;
  std::string file_;
  std::shared_ptr<NamedContacts> contacts_;
  std::map<int, std::shared_ptr<const std::vector<Eigen::Vector3d>>> meshes_;
};

}  // namespace droves::scene::mjcf
