#include <algorithm>
#include <cmath>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

double upward_force(Simulator& sim) {
  const Values forces = row(sim.contact_forces());
  double sum = 0;
  for (std::size_t i = 2; i < forces.size(); i += 3) sum += forces[i];
  return sum;
}

TEST_CASE("two robots in one world move as each would alone") {
  ON_EACH_DEVICE(device);
  const std::string common = R"(cylinders: capsule, joints: {"*": {kp: 200, kd: 5, armature: 0.01}}})";
  const std::string dog = "{name: dog, urdf: models/quadruped.urdf, position: [0, 0, 0.4], " + common;
  const std::string arm = "{name: arm, urdf: models/arm.urdf, position: [5, 0, 0.5], " + common;
  const auto settle = [&](const std::string& robots) {
    Simulator sim(load("{ground: {}, solver: {iterations: 5000}, robots: [" + robots + "]}"),
                  {.device = device, .precision = Precision::f64});
    sim.target().assign(Values(sim.joint_names().size(), 0.02));
    sim.step(60);
    return row(sim.q());
  };
  Values apart = settle(arm);
  std::ranges::copy(settle(dog), std::back_inserter(apart));
  const Values together = settle(arm + ", " + dog);
  REQUIRE(together.size() == apart.size());
  for (std::size_t i = 0; i < apart.size(); ++i) CHECK_THAT(together[i], WithinAbs(apart[i], 1e-7));
}

TEST_CASE("names say which robot when there are several") {
  const Simulator sim(busy_scene(), {.device = "cpu"});
  CHECK(sim.joint_names().back() == "chain/joint3");
  CHECK(sim.link_names().back() == "crate");
  CHECK(sim.joint("joint3").q_index == 7 + 12 + 2);
  CHECK(sim.joint("chain/joint3").v_index == 6 + 12 + 2);
  CHECK(sim.joint("joint3").target_index == 12 + 2);
  CHECK(refusal([&] { (void)sim.joint("chain/joint4"); }) ==
        R"(there is no joint "chain/joint4"; the nearest name is "chain/joint1")");

  const Simulator twins(load("robots: [{name: a, urdf: robot.urdf}, {name: b, urdf: robot.urdf}]", Chain{}.urdf()),
                        {.device = "cpu"});
  CHECK(twins.link_index("b/link1") == 3);
  CHECK(refusal([&] { (void)twins.link_index("link1"); }) ==
        R"(several robots have a link "link1"; say which, as in "a/link1")");
}

TEST_CASE("a hanging chain of 100 joints swings alike in both precisions") {
  ON_EACH_DEVICE(device);
  const Config config =
      load(R"(robots: [{urdf: robot.urdf, base: fixed, joints: {"*": {damping: 0.05, position: 0.01}}}])",
           Chain{.joints = 100, .length = 0.05, .flat = false}.urdf());
  const auto tip = [&](Precision precision) {
    Simulator sim(config, {.worlds = 3, .device = device, .precision = precision});
    const Vector start = vector_at(row(sim.link_poses(), 2), 700);
    sim.step(100);
    CHECK(failed_worlds(sim.status()) == 0);
    return vector_at(row(sim.link_poses(), 2), 700) - start;
  };
  const Vector exact = tip(Precision::f64);
  CHECK(norm(exact) > 0.5);
  CHECK(norm(tip(Precision::f32) - exact) < 1e-3);
}

TEST_CASE("a chain of 100 joints that lies on the ground rests on all its contacts") {
  ON_EACH_DEVICE(device);
  // With friction the chain could lie under tension, which would shift its load.
  Simulator sim(lying_chain(100, 0),
                {.worlds = 2, .device = device, .precision = GENERATE(Precision::f32, Precision::f64)});
  sim.step(100);
  CHECK_THAT(upward_force(sim), WithinRel(101 * 9.81, 1e-3));
  const Values forces = row(sim.contact_forces(), 1);
  // A ball bears half of each rod beside it, and the first also bears the root.
  CHECK_THAT(forces[2], WithinRel(1.5 * 9.81, 0.02));
  for (int link = 1; link < 100; ++link) CHECK_THAT(forces[3 * link + 2], WithinRel(9.81, 0.02));
  CHECK_THAT(forces[302], WithinRel(0.5 * 9.81, 0.02));
  sim.step_with_control(50);
  CHECK(failed_worlds(sim.status()) == 0);
}

TEST_CASE("rounding does not keep a long chain trembling on the ground") {
  ON_EACH_DEVICE(device);
  Simulator sim(lying_chain(GENERATE(30, 70, 100), 0), {.device = device, .precision = Precision::f32});
  const double weight = static_cast<double>(sim.link_names().size()) * 9.81;
  sim.step(100);
  int still = 0;
  for (int step = 0; step < 200; ++step) {
    sim.step(1);
    still += std::abs(upward_force(sim) / weight - 1) < 1e-5 ? 1 : 0;
  }
  CHECK(still >= 180);  // a last ball may touch down late
}

TEST_CASE("a world with more trees than lanes, and too large for shared memory, runs") {
  ON_EACH_DEVICE(device);
  constexpr int boxes = 400;
  std::string objects;
  for (int i = 0; i < boxes; ++i) {
    objects += "{name: b" + std::to_string(i) + ", box: [0.2, 0.2, 0.2], mass: 1, position: [" + std::to_string(i) +
               ", 0, 0.101]},";
  }
  Simulator sim(load("{ground: {}, objects: [" + objects + "]}"), {.worlds = 2, .device = device});
  sim.step(20);
  CHECK_THAT(upward_force(sim), WithinRel(boxes * 9.81, 1e-3));
  CHECK_THAT(row(sim.link_poses(), 1)[7 * (boxes - 1) + 2], WithinAbs(0.1, 2e-4));
}

TEST_CASE("a robot far from the origin moves as it does at the origin, in f32") {
  ON_EACH_DEVICE(device);
  const auto joints_after_landing = [&](const std::string& x) {
    Simulator sim(load(R"({ground: {}, robots: [{urdf: models/quadruped.urdf, cylinders: capsule, position: [)" + x +
                       R"(, 0, 0.4], joints: {"*": {kp: 30, kd: 1}}}]})"),
                  {.device = device});
    sim.step(100);
    const Values q = row(sim.q());
    return Values(q.begin() + 2, q.end());
  };
  CHECK(joints_after_landing("10000") == joints_after_landing("0"));
}

}  // namespace
}  // namespace droves::test
