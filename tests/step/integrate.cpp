#include <algorithm>
#include <cmath>
#include <numbers>

#include "step/helpers.hpp"

namespace droves::test {
namespace {

/// The time between the first two downward crossings of zero.
double pendulum_period(const std::string& device, double h, double amplitude) {
  Simulator sim(load("{timestep: " + number(h) + ", robots: [{urdf: robot.urdf, base: fixed}]}", Chain{}.urdf()),
                {.device = device, .precision = Precision::f64});
  set(sim.q(), 0, 0, amplitude);
  Values crossings;
  double before = amplitude;
  for (int step = 1; crossings.size() < 2 && step * h < 10; ++step) {
    sim.step();
    const double angle = row(sim.q())[0];
    if (before > 0 && angle <= 0) crossings.push_back(h * (step + angle / (before - angle)));
    before = angle;
  }
  REQUIRE(crossings.size() == 2);
  return crossings[1] - crossings[0];
}

struct Momentum {
  Vector linear{};
  Vector angular{};  ///< about the centre of mass
};

/// Of a floating Chain with rods of length 1, from its links' poses and the joints' rates.
Momentum momentum_of(Simulator& sim) {
  const Values poses = sim.link_poses().values();
  const Values v = row(sim.v());
  const int links = static_cast<int>(sim.link_names().size());
  Vector origin = vector_at(poses, 0);
  Vector velocity = vector_at(v, 0);
  Vector spin = vector_at(v, 3);
  Momentum total;
  Vector moment{};
  for (int link = 0; link < links; ++link) {
    const auto R = Rotation::load(&poses.at(7 * link + 3));
    velocity = velocity + cross(spin, vector_at(poses, 7 * link) - origin);
    origin = vector_at(poses, 7 * link);
    if (link > 0) spin = spin + rotate(R, link % 2 == 1 ? Vector{0, 1, 0} : Vector{1, 0, 0}) * v.at(5 + link);
    const Vector arm = rotate(R, Vector{0, 0, link == 0 ? 0 : -0.5});
    const Vector com_velocity = velocity + cross(spin, arm);
    const Vector own = rotate(conjugate(R), spin);
    total.linear = total.linear + com_velocity;
    total.angular =
        total.angular + cross(origin + arm, com_velocity) + rotate(R, Vector{own.x / 12, own.y / 12, own.z / 50});
    moment = moment + origin + arm;
  }
  total.angular = total.angular - cross(moment * (1.0 / links), total.linear);
  return total;
}

/// The relative errors of linear and angular momentum after a driven robot has tumbled through the air for 0.5 s.
std::pair<double, double> tumbling_errors(const std::string& device, double h) {
  Simulator sim(load("timestep: " + number(h) + R"(
robots:
  - {urdf: robot.urdf, base: floating, velocity: [1, -2, 3], angular_velocity: [2, -1, 3],
     joints: {"*": {kp: 5, kd: 0.2, position: 0.4, rest: -0.3}}})",
                     Chain{.joints = 3, .flat = false}.urdf()),
                {.device = device, .precision = Precision::f64});
  const Momentum before = momentum_of(sim);
  sim.step(static_cast<int>(std::lround(0.5 / h)));
  const Momentum after = momentum_of(sim);
  const Vector expected = before.linear + Vector{0, 0, -4 * g * 0.5};
  return {norm(after.linear - expected) / norm(expected), norm(after.angular - before.angular) / norm(before.angular)};
}

TEST_CASE("a body falls as semi-implicit Euler says, and nears g t^2 / 2 as the step shrinks") {
  ON_EACH_DEVICE(device);
  const int steps = GENERATE(100, 1000);
  const double h = 1.0 / steps;
  const std::string things = GENERATE(as<std::string>{}, "objects: [{name: ball, sphere: 0.1}]",
                                      "robots: [{urdf: models/quadruped.urdf, cylinders: capsule}]");
  Simulator sim(load("{timestep: " + number(h) + ", " + things + "}"), {.device = device, .precision = Precision::f64});
  const double start = row(sim.q())[2];
  sim.step(steps);
  CHECK_THAT(start - row(sim.q())[2], WithinAbs(g / 2 + g * h / 2, 1e-11));
  CHECK_THAT(row(sim.v())[2], WithinAbs(-g, 1e-11));
}

TEST_CASE("a pendulum has the period of the elliptic integral, to second order in the step") {
  ON_EACH_DEVICE(device);
  const double amplitude = 1.0;
  const double period = 4 * std::sqrt(Chain{}.inertia() / (g / 2)) * std::comp_ellint_1(std::sin(amplitude / 2));
  const double coarse = std::abs(pendulum_period(device, 0.01, amplitude) / period - 1);
  const double fine = std::abs(pendulum_period(device, 0.001, amplitude) / period - 1);
  CHECK(coarse < 1e-4);
  CHECK(fine < coarse / 50);
}

TEST_CASE("a tumbling robot keeps its momentum, at any step") {
  ON_EACH_DEVICE(device);
  const auto [linear, angular] = tumbling_errors(device, GENERATE(1e-3, 1e-4, 1e-5));
  CHECK(linear < 1e-10);
  CHECK(angular < 1e-10);
}

TEST_CASE("a lone body keeps its energy and angular momentum, and its centre of mass goes straight") {
  ON_EACH_DEVICE(device);
  const double scale = GENERATE(1.0, 10.0);
  const std::string urdf = R"(<robot name="top"><link name="top"><inertial><origin xyz="0.1 0.2 -0.1"/>
    <mass value="2"/><inertia ixx="0.02" iyy="0.035" izz="0.05" ixy="0" ixz="0" iyz="0"/></inertial></link></robot>)";
  Simulator sim(load("{gravity: [0, 0, 0], robots: [{urdf: robot.urdf}]}", urdf), {.device = device});
  const Vector com{0.1, 0.2, -0.1};
  const Vector spin = Vector{2, 19, 3} * scale;
  const Vector velocity = Vector{0.3, 0, 0} - cross(spin, com);
  sim.v().assign(Values{velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z});
  const Vector start = vector_at(row(sim.q()), 0) + com;
  sim.step(2000);

  const auto times_inertia = [](Vector w) { return Vector{0.02 * w.x, 0.035 * w.y, 0.05 * w.z}; };
  const Values q = row(sim.q());
  const auto R = Rotation::load(&q.at(3));
  const Vector own = rotate(conjugate(R), vector_at(row(sim.v()), 3));
  CHECK_THAT(dot(own, times_inertia(own)), WithinRel(dot(spin, times_inertia(spin)), 5e-3));
  CHECK(norm(rotate(R, times_inertia(own)) - times_inertia(spin)) < 5e-3 * norm(times_inertia(spin)));
  CHECK(norm(vector_at(q, 0) + rotate(R, com) - start - Vector{3, 0, 0}) < 0.01 * scale);
}

TEST_CASE("a steady spin turns a body by rate times time") {
  ON_EACH_DEVICE(device);
  Simulator sim(load("{gravity: [0, 0, 0], objects: [{name: b, box: [1, 2, 3], angular_velocity: [0, 0, 10]}]}"),
                {.device = device, .precision = Precision::f64});
  sim.step(200);
  CHECK_THAT(row(sim.q())[5], WithinAbs(std::sin(5.0), 1e-6));
  CHECK_THAT(row(sim.q())[6], WithinAbs(std::cos(5.0), 1e-6));
}

}  // namespace
}  // namespace droves::test
