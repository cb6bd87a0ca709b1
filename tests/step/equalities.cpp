#include <cmath>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

Simulator geared(const std::string& device, const std::string& joints, Precision precision = Precision::f64) {
  return Simulator(
      load("{gravity: [0, 0, 0], robots: [{urdf: robot.urdf, base: fixed, joints: {" + joints + "}}]}", geared_chain()),
      {.device = device, .precision = precision});
}

void check_followers(const Simulator& sim, double tolerance) {
  const Values q = row(sim.q());
  CHECK_THAT(q[1], WithinAbs(-0.5 * q[0] + 0.1, tolerance));
  CHECK_THAT(q[2], WithinAbs(2 * q[0], tolerance));
}

TEST_CASE("a torque on a follower moves the mechanism as its reduced inertia says") {
  ON_EACH_DEVICE(device);
  Simulator sim = geared(device, "joint1: {position: 0.3}");
  check_followers(sim, 1e-15);
  const Values M = sim.mass_matrix().values();
  const Values ratios{1, -0.5, 2};
  double reduced = 0;
  for (int i = 0; i < 9; ++i) reduced += ratios[i / 3] * M[i] * ratios[i % 3];
  set(sim.force(), 0, 2, 0.7);
  sim.step();
  for (int j = 0; j < 3; ++j) CHECK_THAT(row(sim.v())[j], WithinAbs(ratios[j] * 0.005 * 2 * 0.7 / reduced, 1e-14));
}

TEST_CASE("a leader's drive bears the load on a follower") {
  ON_EACH_DEVICE(device);
  Simulator sim = geared(device, "joint1: {kp: 1000, kd: 50}", Precision::f32);
  set(sim.force(), 0, 2, 50);
  for (int visit = 0; visit < 20; ++visit) {
    sim.step(20);
    check_followers(sim, 1e-5);
  }
  CHECK_THAT(row(sim.q())[0], WithinAbs(2 * 50.0 / 1000, 1e-5));
}

TEST_CASE("a leader's effort limit and a follower's friction act on the whole mechanism") {
  ON_EACH_DEVICE(device);
  Simulator limited = geared(device, "joint1: {kp: 1e4, rest: 1, effort: 3}, joint3: {friction: 0.5}");
  Simulator pushed = geared(device, "joint1: {kp: 0}");
  set(pushed.force(), 0, 0, 3 - 2 * 0.5);
  limited.step(10);
  pushed.step(10);
  CHECK(relative_difference(row(limited.v()), row(pushed.v())) < 1e-12);
}

TEST_CASE("a follower that is put elsewhere comes back") {
  ON_EACH_DEVICE(device);
  Simulator sim = geared(device, "joint1: {kp: 10, kd: 1}");
  set(sim.q(), 0, 1, 1);
  sim.step(100);
  check_followers(sim, 1e-8);
}

TEST_CASE("a mechanism that lands on the ground stays geared, and the ground bears its weight") {
  ON_EACH_DEVICE(device);
  Simulator sim(geared_scene(), {.device = device});
  sim.step_with_control(400);
  sim.step(1200);
  const Values q = row(sim.q());
  CHECK_THAT(q[9], WithinAbs(2 * q[7], 1e-5));
  const Values forces = row(sim.contact_forces());
  double upward = 0;
  for (int link = 0; link < 5; ++link) upward += forces[3 * link + 2];
  CHECK_THAT(upward, WithinRel(5 * 9.81, 1e-3));
}

}  // namespace
}  // namespace droves::test
