#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scene/draw.hpp"
#include "scene/tree.hpp"

namespace droves::scene {

enum class FrictionCombine { min, max, average, multiply };

/// Every `every` steps, target = rest + scale * U(-1, 1) if `random`; otherwise the targets are held.
struct Control {
  bool random = false;
  int every = 4;
  double scale = 0.25;  ///< [rad or m]
};

/// A whole config, checked, with its defaults filled in.
struct Scene {
  std::string file;           ///< the config, as messages name it
  std::string worlds_origin;  ///< where `worlds` was set, as messages name it: `file:line`, or the file alone
  std::int64_t worlds = 1;
  std::uint64_t seed = 0;
  double duration = 1.0;                 ///< [s]
  double timestep = 0.005;               ///< [s]
  Eigen::Vector3d gravity{0, 0, -9.81};  ///< [m/s^2]
  int iterations = 8;                    ///< Gauss-Seidel sweeps
  std::optional<Surface> ground;         ///< the plane z = 0
  FrictionCombine friction_combine = FrictionCombine::min;
  std::vector<Tree> trees;  ///< the robots in config order, then the objects
  Control control;
  std::vector<Draw> draws;
  std::vector<std::string> warnings;
};

}  // namespace droves::scene
