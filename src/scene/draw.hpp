#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/episode/draw.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// Stands for a row of the table in properties.cpp. Only the rows that some code treats apart have a name here.
enum class Field : int {
  control_scale,
  push_scale,
  position,
  orientation,  ///< normalised after the draw
  roll,
  pitch,
  yaw,
  velocity,
  angular_velocity,
  scale,
  variant,  ///< uniform from 0 to the number of variants, and rounded down
  mass,     ///< the link's inertia scales with it
  inertia,
  size,  ///< of an object's shape; parts as in Shape::size
  kp,
  kd,
  velocity_limit,
  joint_position,
  joint_velocity,
  rest,
  stall_torque,
  delay,         ///< `highest` is finite, as it sizes a buffer
  sensor_delay,  ///< likewise
  tile,          ///< of the terrain; rounded down
  color,         ///< of a link
  ground_color,
  unnamed  ///< the other rows are numbered from here on
};

/// One number of a scene.
struct Quantity {
  Field field = Field::unnamed;
  int tree = 0;  ///< index in Scene::trees, where the field has a tree
  int item = 0;  ///< index of the link or the joint in that tree, or of the sensor
  int part = 0;  ///< of a vector

  bool operator==(const Quantity&) const = default;

  [[nodiscard]] bool is_pose() const { return field >= Field::position && field <= Field::yaw; }
  [[nodiscard]] bool is_delay() const { return field == Field::delay || field == Field::sensor_delay; }
};

/// How one number is randomised. A scene holds at most one draw for a quantity.
struct Draw {
  enum class Operation { set, add, scale };
  enum class Distribution { uniform, log_uniform, normal, choice, grid };

  std::string name;  ///< the quantity's full path, which heads its column in the results
  Quantity quantity;
  Operation operation = Operation::set;
  Distribution distribution = Distribution::uniform;
  double first = 0;   ///< the low end, or the mean
  double second = 0;  ///< the high end, or the standard deviation
  /// Of a choice or a grid. Grids that share them are one axis.
  std::shared_ptr<const std::vector<double>> values{};
  std::int64_t stride = 1;  ///< so many worlds in a row take the same value of a grid
  double nominal = 0;       ///< what `add` and `scale` start from
  /// The bounds of what is drawn, to which a normal distribution is truncated.
  double lowest = -unlimited;
  double highest = unlimited;
  bool at_reset = true;  ///< otherwise drawn once, at start-up
  /// Picks the random numbers. It is a hash of the path, so that other entries do not disturb this one; draws that
  /// share it, like the parts of a scaled inertia tensor, get the same random number.
  std::uint32_t stream = 0;
  std::string group{};                   ///< the path that such draws share, if any
  std::vector<kernels::Blend> blends{};  ///< if it is correlated with others

  [[nodiscard]] bool is_index() const { return quantity.field == Field::variant || quantity.field == Field::tile; }
  [[nodiscard]] double base() const { return operation == Operation::add ? nominal : 0; }
  [[nodiscard]] double factor() const { return operation == Operation::scale ? nominal : 1; }
  /// What the quantity becomes for a number of the distribution.
  [[nodiscard]] double outcome(double number) const { return base() + factor() * number; }
};

/// Numbers that users may write in each world. Each has a draw, if only one that always gives its nominal value.
struct Parameter {
  struct Column {
    int draw;
    double lowest, highest;  ///< of what may be written, whatever is drawn
  };

  std::string name;
  std::vector<Column> columns;
};

}  // namespace droves::scene
