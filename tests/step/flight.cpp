#include <algorithm>
#include <cmath>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

double fastest_in(const Array& v) {
  return std::abs(std::ranges::max(v.values(), {}, [](double x) { return std::abs(x); }));
}

TEST_CASE("a spinning robot keeps its momentum, however its limbs are driven") {
  ON_EACH_DEVICE(device);
  const std::string urdf = GENERATE(as<std::string>{}, "models/quadruped.urdf", "models/humanoid.urdf");
  const Precision precision = GENERATE(Precision::f32, Precision::f64);
  CAPTURE(urdf, precision);
  Simulator sim(load("robots: [{urdf: " + urdf + R"(, base: floating, self_collision: false, velocity: [1, -2, 3],
          angular_velocity: [25, -20, 30], joints: {"*": {kp: 100, kd: 2, armature: 0.01}}}]
control: {type: random, every: 4, scale: 0.3})"),
                {.device = device, .precision = precision});
  const double mass = sim.mass_matrix().values()[0];
  const Values before = sim.momentum().values();
  constexpr int steps = 400;
  sim.step_with_control(steps);

  const Values after = sim.momentum().values();
  const Vector linear = vector_at(before, 0) + Vector{0, 0, -mass * g * steps * h};
  const double tolerance = precision == Precision::f32 ? 1e-4 : 1e-11;
  CHECK(failed_worlds(sim.status()) == 0);
  CHECK(norm(vector_at(after, 0) - linear) < tolerance * norm(linear));
  CHECK(norm(vector_at(after, 3) - vector_at(before, 3)) < tolerance * norm(vector_at(before, 3)));
}

TEST_CASE("a spinning robot takes up exactly the impulse of a force from outside") {
  ON_EACH_DEVICE(device);
  Simulator sim(load("{gravity: [0, 0, 0], robots: [{urdf: robot.urdf, base: floating, angular_velocity: [20, 5, 9]}]}",
                     Chain{.joints = 3, .length = 0.2, .flat = false}.urdf()),
                {.device = device, .precision = Precision::f64});
  sim.step(3);
  constexpr int link = 2;
  const Vector force{30, -50, 70};
  for (const int axis : {0, 1, 2})
    set(sim.external_force(), 0, 6 * link + axis, Values{force.x, force.y, force.z}[axis]);
  const Vector arm = vector_at(sim.link_poses().values(), 7 * link) - vector_at(sim.center_of_mass().values(), 0);
  const Values before = sim.momentum().values();
  sim.step();
  const Values after = sim.momentum().values();
  CHECK(norm(vector_at(after, 0) - vector_at(before, 0) - force * h) < 1e-11);
  CHECK(norm(vector_at(after, 3) - vector_at(before, 3) - cross(arm, force) * h) < 1e-11);
}

TEST_CASE("a robot that flails and spins for a minute does not run away") {
  ON_EACH_DEVICE(device);
  Simulator sim(load(R"(
gravity: [0, 0, 0]
robots: [{urdf: models/humanoid.urdf, base: floating, self_collision: false, joints: {"*": {kp: 100, kd: 2, armature: 0.01}}}]
control: {type: random, every: 4, scale: 1}
randomize: {robots.*.angular_velocity: {uniform: [-12, 12]}})"),
                {.worlds = 8, .device = device});
  sim.step_with_control(12000);
  CHECK(failed_worlds(sim.status()) == 0);
  CHECK(fastest_in(sim.v()) < 100);
}

}  // namespace
}  // namespace droves::test
