#include <algorithm>
#include <cmath>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

struct Column {
  double mean = 0;
  double deviation = 0;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  Column(const Array& array, int column) {
    const Values values = array.values();
    const auto count = static_cast<double>(array.shape()[0]);
    for (std::size_t i = column; i < values.size(); i += array.shape()[1]) {
      mean += values[i] / count;
      deviation += values[i] * values[i] / count;
      least = std::min(least, values[i]);
      most = std::max(most, values[i]);
    }
    deviation = std::sqrt(deviation - mean * mean);
  }
};

TEST_CASE("draws have their distributions, never pile up, and stay in range") {
  ON_EACH_DEVICE(device);
  Simulator sim(load(R"(
objects: [{name: b, sphere: 0.1, mass: 2, position: [1, 0, 0]}]
randomize:
  objects.b.position.x: {add: {uniform: [-0.5, 1.5]}}
  objects.b.velocity.y: {normal: [3, 0.5]}
  objects.b.mass: {scale: {normal: [1, 2]}})"),
                {.worlds = 4000, .device = device});
  for (int episode = 0; episode < 3; ++episode) sim.reset();
  const Column x(sim.q(), 0);
  CHECK_THAT(x.mean, WithinAbs(1.5, 0.03));
  CHECK_THAT(x.least, WithinAbs(0.5, 0.005));
  CHECK_THAT(x.most, WithinAbs(2.5, 0.005));
  const Column speed(sim.v(), 1);
  CHECK_THAT(speed.mean, WithinAbs(3, 0.03));
  CHECK_THAT(speed.deviation, WithinAbs(0.5, 0.02));
  CHECK(Column(sim.samples(), 2).least > 1e-6);
}

TEST_CASE("a reset draws again in the chosen worlds, except what is drawn at start-up") {
  ON_EACH_DEVICE(device);
  Simulator sim(busy_scene(), {.worlds = 3, .device = device});
  const Array samples = sim.samples().copy_to({});
  const Values rest = row(sim.target(), 1);
  sim.force().assign(Values(sim.force().size(), 0.1));
  sim.step_with_control(20);
  const Array q = sim.q().copy_to({});
  const Array mask = Array::zeros(DataType::u8, {3}, GENERATE(true, false) ? sim.device() : Device{});
  mask.assign(Values{0, 1, 0});
  sim.reset(mask);

  CHECK(row(sim.q(), 0) == row(q, 0));
  CHECK(row(sim.samples(), 2) == row(samples, 2));
  CHECK(row(sim.target(), 1) == rest);
  CHECK(row(sim.force(), 1) == Values(rest.size(), 0));
  CHECK(row(sim.contact_forces(), 1) == Values(3 * sim.link_names().size(), 0));
  for (std::size_t d = 0; d < sim.sample_names().size(); ++d) {
    CAPTURE(sim.sample_names()[d]);
    CHECK((row(sim.samples(), 1)[d] == row(samples, 1)[d]) == (sim.sample_names()[d] == "robots.dog.links.trunk.mass"));
  }
}

TEST_CASE("a world moves as a config would that has its samples for values") {
  ON_EACH_DEVICE(device);
  const std::string scene = R"(
ground: {friction: 0.8}
control: {type: random}
robots:
  - {name: r, urdf: robot.urdf, base: floating, position: [0, 0, 0.45], joints: {"*": {kp: 20, kd: 1, position: 0.1}}}
objects: [{name: o, capsule: [0.05, 0.2], mass: 1, position: [1, 0, 0.2], angular_velocity: [3, 0, 0]}]
)";
  const std::string urdf = Chain{.joints = 2, .length = 0.2, .flat = false}.urdf();
  const std::string path = GENERATE(
      as<std::string>{}, "gravity.x", "ground.friction", "ground.restitution", "control.scale", "robots.r.position.z",
      "robots.r.orientation.x", "robots.r.velocity.y", "robots.r.angular_velocity.z", "robots.r.links.link1.mass",
      "robots.r.links.link2.com.x", "robots.r.links.link2.friction", "robots.r.links.link2.restitution",
      "robots.r.joints.joint1.kp", "robots.r.joints.joint2.kd", "robots.r.joints.joint1.armature",
      "robots.r.joints.joint1.damping", "robots.r.joints.joint2.friction", "robots.r.joints.joint2.effort",
      "robots.r.joints.joint1.velocity_limit", "robots.r.joints.joint2.position", "robots.r.joints.joint2.rest",
      "objects.o.mass", "objects.o.capsule.radius", "objects.o.friction");
  CAPTURE(path);
  const Options options{.worlds = 2, .device = device, .precision = Precision::f64};
  Simulator drawn(load(scene + "randomize: {" + path + ": {uniform: [0.11, 0.19]}}", urdf), options);
  Simulator fixed(load(scene, urdf, {path + "=" + number(row(drawn.samples(), 1).at(0))}), options);
  drawn.step_with_control(60);
  fixed.step_with_control(60);
  const Values expected = row(fixed.q(), 1);
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK_THAT(row(drawn.q(), 1)[i], WithinAbs(expected[i], 1e-8));
}

TEST_CASE("random control draws uniform targets about the rest, once a period") {
  ON_EACH_DEVICE(device);
  Simulator sim(load(R"({control: {type: random, every: 3, scale: 0.2},
                         robots: [{urdf: robot.urdf, base: fixed, joints: {"*": {rest: 1}}}]})",
                     Chain{}.urdf()),
                {.worlds = 2000, .device = device});
  sim.step(2);
  CHECK(Column(sim.target(), 0).least == 1);
  sim.step_with_control(1);
  const Array first = sim.target().copy_to({});
  CHECK_THAT(Column(first, 0).least, WithinAbs(0.8, 0.002));
  CHECK_THAT(Column(first, 0).most, WithinAbs(1.2, 0.002));
  CHECK_THAT(Column(first, 0).deviation, WithinAbs(0.2 / std::sqrt(3), 0.004));
  sim.step_with_control(2);
  CHECK(same_bits(sim.target(), first));
  sim.step_with_control(1);
  CHECK_FALSE(same_bits(sim.target(), first));
}

}  // namespace
}  // namespace droves::test
