#pragma once

#include <array>
#include <cmath>
#include <random>
#include <string>

#include "step/helpers.hpp"

namespace droves::test {

/// The build of a robot that is a trunk with limbs.
struct Anatomy {
  int limbs;
  int spine;   ///< joints in the trunk; the first limbs hang from the root, and the others from its end
  int length;  ///< joints in the longest limb
  int size;    ///< in `limb_sizes`, which it should get
  bool floating = true;
  int toes = 1;  ///< balls at the end of each limb
};

/// Such a robot with random joints, masses and shapes.
class RandomRobot {
 public:
  RandomRobot(const Anatomy& anatomy, unsigned seed) : anatomy_(anatomy), random_(seed) {
    add_link("trunk0", R"(<box size="0.3 0.2 0.1"/>)", 4);
    for (int i = 1; i <= anatomy.spine; ++i) {
      add_link(trunk(i), R"(<sphere radius="0.05"/>)", 1);
      add_joint(trunk(i - 1), trunk(i), {0, 0, 0.13});
    }
    for (int limb = 0; limb < anatomy.limbs; ++limb) add_limb(limb);
  }

  [[nodiscard]] std::string urdf() const { return R"(<robot name="random">)" + elements_ + "</robot>"; }
  /// From its root to the end of a straight limb.
  [[nodiscard]] double reach() const { return segment * anatomy_.length; }

 private:
  static constexpr double segment = 0.12;  // [m]

  static std::string trunk(int level) { return "trunk" + std::to_string(level); }
  static std::string text(Vector v) { return number(v.x) + ' ' + number(v.y) + ' ' + number(v.z); }

  /// The standard's own distributions differ from library to library.
  double between(double low, double high) { return low + (high - low) * 0x1p-32 * static_cast<double>(random_()); }
  Vector around(double size) { return {between(-size, size), between(-size, size), between(-size, size)}; }

  static std::string collision(const std::string& geometry, Vector at) {
    return R"(<collision><origin xyz=")" + text(at) + R"("/><geometry>)" + geometry + "</geometry></collision>";
  }

  void add_link(const std::string& name, const std::string& geometry, double mass, const std::string& more = "") {
    const double moment = 0.004 * mass;
    elements_ += R"(<link name=")" + name + R"("><inertial><origin xyz=")" + text(around(0.02));
    elements_ += R"(" rpy=")" + text(around(3)) + R"("/><mass value=")" + number(mass * between(0.5, 1.5));
    elements_ += R"("/><inertia ixy="0" ixz="0" iyz="0" ixx=")" + number(moment) + R"(" iyy=")" + number(1.3 * moment);
    elements_ += R"(" izz=")" + number(0.7 * moment) + R"("/></inertial>)" + collision(geometry, {}) + more + "</link>";
  }

  void add_joint(const std::string& parent, const std::string& child, Vector at) {
    const bool slides = between(0, 1) < 0.15;
    const double range = slides ? 0.02 : between(0.2, 1.5);
    const Vector axis = around(1);
    elements_ += R"(<joint name="to_)" + child + R"(" type=")" + (slides ? "prismatic" : "revolute");
    elements_ += R"("><parent link=")" + parent + R"("/><child link=")" + child + R"("/><origin xyz=")" + text(at);
    elements_ += R"(" rpy=")" + text(around(0.15)) + R"("/><axis xyz=")" + text(axis * (1 / norm(axis)));
    elements_ += R"("/><limit velocity="20" lower=")" + number(-range) + R"(" upper=")" + number(range);
    elements_ += R"(" effort=")" + number(between(2, 30)) + R"("/><dynamics damping=")" + number(between(0, 0.2));
    elements_ += R"(" friction=")" + number(between(0, 1) < 0.2 ? 0.1 : 0) + R"("/></joint>)";
  }

  void add_limb(int limb) {
    const std::array geometries{R"(<sphere radius="0.03"/>)", R"(<box size="0.04 0.03 0.06"/>)",
                                R"(<cylinder radius="0.02" length="0.05"/>)"};
    const double heading = 2 * kernels::pi<double> * (limb + 0.5) / anatomy_.limbs;
    const int length = limb % 3 == 2 ? anatomy_.length - 1 : anatomy_.length;
    std::string parent = trunk(limb < anatomy_.limbs / 2 ? 0 : anatomy_.spine);
    for (int i = 0; i < length; ++i) {
      const std::string name = "limb" + std::to_string(limb) + "_" + std::to_string(i);
      std::string toes;
      for (int toe = 0; i == length - 1 && toe < anatomy_.toes; ++toe) {
        const double angle = 2 * kernels::pi<double> * toe / anatomy_.toes;
        toes += collision(R"(<sphere radius="0.015"/>)", {0.03 * std::cos(angle), 0.03 * std::sin(angle), -segment});
      }
      add_link(name, geometries.at(random_() % geometries.size()), 0.4, toes);
      add_joint(parent, name,
                i > 0 ? Vector{0, 0, -segment} : Vector{0.22 * std::cos(heading), 0.17 * std::sin(heading), 0});
      parent = name;
    }
  }

  Anatomy anatomy_;
  std::mt19937 random_;
  std::string elements_;
};

}  // namespace droves::test
