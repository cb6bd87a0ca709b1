#include <algorithm>
#include <cmath>

#include "step/helpers.hpp"

namespace droves::test {
namespace {

const double rod_inertia = Chain{}.inertia();

/// Rods without gravity.
Simulator rods(const std::string& device, const std::string& settings, const Chain& chain = {},
               Precision precision = Precision::f64) {
  return Simulator(
      load(R"({gravity: [0, 0, 0], robots: [{urdf: robot.urdf, base: fixed, joints: {"*": {)" + settings + "}}}]}",
           chain.urdf()),
      {.device = device, .precision = precision});
}

TEST_CASE("a drive and damping are implicit") {
  ON_EACH_DEVICE(device);
  // The second limit is close enough to move the drive to a row, but is not reached.
  const std::string effort = GENERATE(as<std::string>{}, "1e6", "40");
  Simulator sim = rods(device, "kp: 100, kd: 3, damping: 2, armature: 0.1, effort: " + effort);
  set(sim.v(), 0, 0, 0.7);
  set(sim.target(), 0, 0, 0.4);
  set(sim.force(), 0, 0, 1.5);
  sim.step();
  const double torque = 100 * (0.4 - h * 0.7) - (3 + 2) * 0.7 + 1.5;
  CHECK_THAT(row(sim.v())[0], WithinAbs(0.7 + h * torque / (rod_inertia + 0.1 + h * (3 + 2) + h * h * 100), 1e-13));
}

TEST_CASE("a drive that is asked for more than its effort limit gives exactly that limit") {
  ON_EACH_DEVICE(device);
  const Precision precision = GENERATE(Precision::f32, Precision::f64);
  const std::string gains = GENERATE(as<std::string>{}, "kp: 0", "kp: 50, kd: 1", "kp: 1e9, kd: 1e6");
  const double sign = GENERATE(1.0, -1.0);
  CAPTURE(gains, sign);
  Simulator sim = rods(device, gains + ", effort: 3", {}, precision);
  set(sim.target(), 0, 0, 2 * sign);
  set(sim.force(), 0, 0, 10 * sign);
  sim.step(10);
  CHECK_THAT(row(sim.v())[0], WithinRel(sign * 10 * h * 3 / rod_inertia, precision == Precision::f32 ? 1e-6 : 1e-14));
}

TEST_CASE("stiff drives that all saturate act as their limits would") {
  ON_EACH_DEVICE(device);
  const Chain chain{.joints = 6, .length = 0.3, .flat = false};
  Simulator driven = rods(device, "kp: 1e6, kd: 1e3, effort: 2", chain);
  Simulator pushed = rods(device, "kp: 0", chain);
  driven.target().assign(Values{1, -1, -1, 1, 1, -1});
  pushed.force().assign(Values{2, -2, -2, 2, 2, -2});
  driven.step(5);
  pushed.step(5);
  for (int j = 0; j < chain.joints; ++j) CHECK_THAT(row(driven.v())[j], WithinAbs(row(pushed.v())[j], 1e-11));
}

TEST_CASE("a drive that only the load takes past its limit is held to it too") {
  ON_EACH_DEVICE(device);
  // At rest on its target the drive asks for nothing, but holding the rod level would take 4.9 N m.
  Simulator sim(load(R"(robots: [{urdf: robot.urdf, base: fixed,
                         joints: {"*": {kp: 1e7, kd: 1e4, effort: 2, position: 1.5707963267948966}}}])",
                     Chain{}.urdf()),
                {.device = device, .precision = Precision::f64});
  sim.step();
  CHECK_THAT(row(sim.v())[0], WithinAbs(h * (2 - 9.81 / 2) / rod_inertia, 1e-13));
}

TEST_CASE("any gain is stable") {
  ON_EACH_DEVICE(device);
  const std::string gains = GENERATE(as<std::string>{}, "kp: 1e6", "kp: 1e9, kd: 1e6", "kp: 1e5, kd: 1e4, effort: 200");
  CAPTURE(gains);
  Simulator sim = rods(device, gains, {.joints = 4, .length = 0.3, .flat = false}, Precision::f32);
  const Values targets{0.1, -0.2, 0.15, 0.05};
  sim.target().assign(targets);
  sim.step(400);
  for (int j = 0; j < 4; ++j) CHECK_THAT(row(sim.q())[j], WithinAbs(targets[j], 1e-4));
}

TEST_CASE("a humanoid with very stiff drives and real effort limits comes to rest") {
  ON_EACH_DEVICE(device);
  Simulator sim(load(R"(
ground: {}
robots: [{urdf: models/humanoid.urdf, cylinders: capsule, position: [0, 0, 0.8], joints: {"*": {kp: 1e6, kd: 1e3}}}]
randomize: {robots.*.angular_velocity: {normal: [0, 0.02]}})"),
                {.worlds = 4, .device = device});
  sim.step(600);
  CHECK(relative_difference(sim.v().values(), Values(sim.v().size(), 0)) < 0.01);
}

TEST_CASE("a fast joint keeps its speed, whatever its range") {
  ON_EACH_DEVICE(device);
  Simulator bounded =
      rods(device, "kp: 0", {.joint_extras = R"(<limit lower="-3" upper="3" effort="9" velocity="9"/>)"});
  Simulator wheel = rods(device, "kp: 0");
  for (Simulator* sim : {&bounded, &wheel}) {
    set(sim->v(), 0, 0, 300);
    sim->step();
  }
  CHECK_THAT(row(bounded.v())[0], WithinAbs(300, 1e-9));
  CHECK_THAT(row(wheel.v())[0], WithinAbs(300, 1e-9));
}

TEST_CASE("a drive does not push a joint past its velocity limit, and brakes it to that within its effort") {
  ON_EACH_DEVICE(device);
  Simulator sim = rods(device, "velocity_limit: 2");
  set(sim.force(), 0, 0, GENERATE(5.0, 5000.0));
  sim.step(100);
  CHECK_THAT(row(sim.v())[0], WithinAbs(2, 1e-12));
  set(sim.v(), 0, 0, 3);
  sim.step();
  CHECK_THAT(row(sim.v())[0], WithinAbs(2, 1e-12));

  Simulator weak = rods(device, "velocity_limit: 2, effort: 4, kd: 1");
  set(weak.velocity_target(), 0, 0, 3);
  set(weak.v(), 0, 0, 3);
  weak.step(10);
  CHECK_THAT(row(weak.v())[0], WithinAbs(3 - 10 * h * 4 / rod_inertia, 1e-12));
}

TEST_CASE("a joint with no drive is not braked at its velocity limit") {
  ON_EACH_DEVICE(device);
  Simulator sim = rods(device, "velocity_limit: 2");
  set(sim.v(), 0, 0, 3);
  sim.step(10);
  CHECK_THAT(row(sim.v())[0], WithinAbs(3, 1e-12));
}

TEST_CASE("a joint stops at its limit however fast it comes, and can leave again") {
  ON_EACH_DEVICE(device);
  const double torque = GENERATE(1.0, -1.0, 1e5);
  Simulator sim =
      rods(device, "kp: 0", {.joint_extras = R"(<limit lower="-0.5" upper="0.5" effort="1e9" velocity="1e9"/>)"});
  set(sim.force(), 0, 0, torque);
  double farthest = 0;
  for (int step = 0; step < 200; ++step) {
    sim.step();
    farthest = std::max(farthest, std::abs(row(sim.q())[0]));
  }
  CHECK_THAT(farthest, WithinAbs(0.5, 1e-9));
  const double back = torque > 0 ? -1 : 1;
  set(sim.force(), 0, 0, back);
  sim.step();
  CHECK_THAT(row(sim.v())[0], WithinAbs(back * h / rod_inertia, 1e-9));
}

TEST_CASE("a joint that starts outside its limits comes back gently, and gains no speed") {
  ON_EACH_DEVICE(device);
  Simulator sim =
      rods(device, "damping: 1", {.joint_extras = R"(<limit lower="-1" upper="1" effort="9" velocity="9"/>)"});
  set(sim.q(), 0, 0, 1.5);
  sim.step();
  CHECK_THAT(row(sim.q())[0], WithinAbs(1.5 - h, 1e-12));
  CHECK_THAT(row(sim.v())[0], WithinAbs(0, 1e-12));
  sim.step(200);
  CHECK(row(sim.q())[0] < 1.0002);
}

TEST_CASE("joint friction holds a smaller torque, and takes its share of a larger one") {
  ON_EACH_DEVICE(device);
  Simulator sim = rods(device, "friction: 0.5");
  set(sim.force(), 0, 0, 0.49);
  sim.step(100);
  CHECK_THAT(row(sim.q())[0], WithinAbs(0, 1e-14));
  set(sim.force(), 0, 0, -0.8);
  sim.step(100);
  CHECK_THAT(row(sim.v())[0], WithinAbs(-0.3 * 100 * h / rod_inertia, 1e-12));
}

}  // namespace
}  // namespace droves::test
