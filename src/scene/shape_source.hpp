#pragma once

#include <string>
#include <vector>

#include "scene/tree.hpp"

namespace droves::scene {

/// A collision shape as a file gives it. A mesh is not opened until it is certain to be used.
struct ShapeSource {
  Shape shape;
  std::string mesh{};  ///< the path or address, for a hull
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
  std::string place{};
};

using ShapeSources = std::vector<ShapeSource>;

}  // namespace droves::scene
