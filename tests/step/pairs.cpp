#include <algorithm>
#include <cmath>
#include <set>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

/// A chain that is driven to curl until its tip would pass through its root's ball. Returns how near their centres
/// come.
double nearest_of_curl(const std::string& device, const std::string& robot_keys, const std::string& scene_keys = "") {
  Simulator sim(load(R"({gravity: [0, 0, 0], robots: [{urdf: robot.urdf, base: floating, )" + robot_keys +
                         R"(joints: {"*": {kp: 2, kd: 0.5, position: 1.7, rest: 2.0943951}}}])" + scene_keys + "}",
                     Chain{.joints = 3, .length = 0.2}.urdf()),
                {.device = device, .precision = Precision::f64});
  sim.step(600);
  const Values poses = row(sim.link_poses());
  return norm(vector_at(poses, 21) + rotate(Rotation::load(&poses[24]), Vector{0, 0, -0.2}) - vector_at(poses, 0));
}

TEST_CASE("a robot's links collide unless it says otherwise, and as the lists say") {
  ON_EACH_DEVICE(device);
  CHECK(nearest_of_curl(device, "self_collision: false, ") < 1e-3);
  CHECK_THAT(nearest_of_curl(device, ""), WithinAbs(0.04, 1.5e-4));
  CHECK_THAT(nearest_of_curl(device, "self_collision: false, ", ", collisions: {add: [[link0, link3]]}"),
             WithinAbs(0.04, 1.5e-4));
  CHECK(nearest_of_curl(device, "self_collision: true, ", ", collisions: {exclude: [[link0, link3]]}") < 1e-3);
}

TEST_CASE("self-collision leaves a robot at its starting pose alone") {
  ON_EACH_DEVICE(device);
  const auto after_falling = [&](const std::string& on) {
    Simulator sim(load("robots: [{urdf: models/humanoid.urdf, cylinders: capsule, self_collision: " + on + "}]"),
                  {.device = device});
    sim.step(20);
    return row(sim.q());
  };
  CHECK(relative_difference(after_falling("true"), after_falling("false")) < 1e-5);
}

TEST_CASE("each world has its own variant, at its own scale") {
  ON_EACH_DEVICE(device);
  constexpr int worlds = 24;
  Simulator sim(load(R"(
ground: {}
objects:
  - name: it
    position: [0, 0, 0.3]
    variants:
      - {sphere: 0.1}
      - {box: [0.2, 0.2, 0.1]}
      - {shapes: [{box: [0.1, 0.2, 0.04], position: [0.1, 0, 0]}, {box: [0.1, 0.2, 0.04], position: [-0.1, 0, 0]}]}
randomize: {objects.it.scale: {uniform: [0.5, 2]}})"),
                {.worlds = worlds, .device = device});
  sim.step(300);
  const auto column = std::ranges::find(sim.sample_names(), "objects.it.variant") - sim.sample_names().begin();
  const Values heights{0.1, 0.05, 0.02};
  const Values masses{4 * std::acos(-1.0) / 3, 4, 1.6};
  std::set<double> seen;
  for (int world = 0; world < worlds; ++world) {
    const double variant = row(sim.samples(), world).at(column);
    const double scale = row(sim.samples(), world).at(1 - column);
    seen.insert(variant);
    CHECK_THAT(row(sim.q(), world)[2], WithinAbs(scale * heights.at(static_cast<int>(variant)), 1.5e-4));
    CHECK_THAT(row(sim.contact_forces(), world)[2],
               WithinRel(std::pow(scale, 3) * masses.at(static_cast<int>(variant)) * 9.81, 1e-3));
  }
  CHECK(seen == std::set<double>{0, 1, 2});
}

TEST_CASE("random starts that overlap are drawn again, the same way in any batch") {
  ON_EACH_DEVICE(device);
  const Config config = load(R"(
objects: [{name: b, count: 8, sphere: 0.1}]
randomize: {objects.b*.position: {uniform: [0, 0.5]}})");
  const Simulator sim(config, {.worlds = 20, .device = device});
  for (int world = 0; world < 20; ++world) {
    const Values q = row(sim.q(), world);
    for (int a = 0; a < 8; ++a) {
      for (int b = 0; b < a; ++b) REQUIRE(norm(vector_at(q, 7 * a) - vector_at(q, 7 * b)) > 0.199);
    }
  }
  CHECK(same_bits(Simulator(config, {.worlds = 1, .device = device, .first_world = 13}).q(), sim.q().rows(13, 1)));
}

TEST_CASE("both solvers find the same motion when they are given time, and say how far they got") {
  ON_EACH_DEVICE(device);
  const Options options{.worlds = 64, .device = device, .precision = Precision::f64};
  Simulator source(load_ours("quadruped"), options);
  source.step_with_control(GENERATE(30, 61, 90));
  const auto run = [&](const std::string& solver) {
    Simulator sim(load_ours("quadruped", {"solver=" + solver}), options);
    sim.q().copy_from(source.q());
    sim.v().copy_from(source.v());
    sim.step();
    return std::pair{sim.v().values(), std::ranges::max(sim.residual().values())};
  };
  const auto [by_sweeps, sweeps_residual] = run("{type: pgs, iterations: 300}");
  const auto [by_admm, admm_residual] = run("{type: admm, iterations: 300}");
  CHECK(relative_difference(by_admm, by_sweeps) < 1e-3);
  CHECK(sweeps_residual < 1e-5);
  CHECK(admm_residual < 1e-5);
  CHECK(relative_difference(run("{type: admm}").first, by_sweeps) < 5e-3);
  CHECK(run("{type: pgs, iterations: 1}").second > 1e-3);
}

}  // namespace
}  // namespace droves::test
