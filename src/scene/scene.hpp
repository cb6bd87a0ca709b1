#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/csv.hpp"
#include "robot/tree.hpp"
#include "scene/control.hpp"
#include "scene/draw.hpp"
#include "scene/looks.hpp"
#include "scene/sampling.hpp"
#include "scene/sensor.hpp"
#include "scene/study.hpp"
#include "scene/terrain.hpp"

namespace droves::scene {

using kernels::FrictionCombine;
using kernels::Solver;

/// A link, by its indices in Scene::trees and Tree::links.
struct LinkIndex {
  int tree = 0;
  int link = 0;

  auto operator<=>(const LinkIndex&) const = default;  // NOLINT(modernize-use-nullptr): it sees the hidden 0
};

struct LinkPair {
  LinkIndex first, second;
};

struct Fit;
struct Value;

/// A whole config, checked, with its defaults filled in.
struct Scene {
  std::string file;              ///< the config, as messages name it
  std::string worlds_origin;     ///< where `worlds` was set, as messages name it: `file:line`, or the file alone
  std::filesystem::path folder;  ///< where its relative paths start
  std::int64_t worlds = 1;
  std::uint64_t seed = 0;
  double duration = 1.0;                 ///< [s]
  double timestep = 0.005;               ///< [s]
  Eigen::Vector3d gravity{0, 0, -9.81};  ///< [m/s^2]
  Solver solver = Solver::automatic;
  int iterations = 0;               ///< of a solver that is not automatic
  std::optional<Surface> ground;    ///< of the terrain, or if there is none, of the plane z = 0
  std::optional<Geom> ground_geom;  ///< if a robot's file has a floor
  std::shared_ptr<const Terrain> terrain;
  std::vector<LinkPair> added_pairs;     ///< collide even if no rule says so
  std::vector<LinkPair> excluded_pairs;  ///< never collide
  FrictionCombine friction_combine = FrictionCombine::min;
  std::vector<Tree> trees;  ///< the robots in config order, then the objects
  Control control;
  std::vector<Sensor> sensors;
  Light light;
  Eigen::Vector3d ground_color{0.70, 0.72, 0.74};
  std::shared_ptr<const Looks> looks;  ///< if it has a camera
  Sampling sampling;
  std::shared_ptr<const CsvTable> samples;
  std::optional<double> push_scale;  ///< if the task has pushes
  std::vector<Draw> draws;
  std::vector<Parameter> parameters;
  std::optional<Task> task;
  std::shared_ptr<const MotionLibrary> motion;  ///< the last that a task has loaded
  Study study;
  std::shared_ptr<const Fit> fit;       ///< only in a scene that is made for one
  std::shared_ptr<const Value> config;  ///< as it was read, overrides included
  std::vector<std::string> warnings;

  /// Whether a study, or stepping with control, runs code in Python.
  [[nodiscard]] bool needs_python() const {
    return control.type == Control::Type::python || !study.task.customs.empty();
  }

  /// The fewest steps that cover a time, up to a bound that no run reaches.
  [[nodiscard]] std::int64_t steps_in(double seconds) const {
    // The allowance keeps a quotient like 0.07 / 0.005 = 14.000000000000002 from gaining a step.
    return static_cast<std::int64_t>(std::min(std::ceil(seconds / timestep * (1 - 1e-12)), 1e18));
  }
};

}  // namespace droves::scene
