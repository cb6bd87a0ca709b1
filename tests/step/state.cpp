#include <cmath>
#include <limits>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("a world that is given nonsense stands still in its last state, and the others never notice") {
  ON_EACH_DEVICE(device);
  struct Fault {
    Array (Simulator::*array)() const;
    int column;
    double value;
    std::uint32_t bit;
  };
  const Fault fault = GENERATE(values<Fault>({{&Simulator::q, 0, not_a_number, status::bad_state},
                                              {&Simulator::q, 6, 1e20, status::bad_state},
                                              {&Simulator::q, 9, -1e30, status::bad_state},
                                              {&Simulator::v, 4, 1e30, status::bad_state},
                                              {&Simulator::v, 10, not_a_number, status::bad_state},
                                              {&Simulator::target, 3, not_a_number, status::bad_command},
                                              {&Simulator::force, 14, HUGE_VAL, status::bad_command}}));
  Simulator clean(busy_scene(), {.worlds = 5, .device = device});
  Simulator hit(busy_scene(), {.worlds = 5, .device = device});
  clean.step_with_control(20);
  hit.step_with_control(20);
  const Values q = row(hit.q(), 1);
  const Values v = row(hit.v(), 1);
  set((hit.*fault.array)(), 1, fault.column, fault.value);
  for (int launch = 0; launch < 2; ++launch) {
    clean.step_with_control(10);
    hit.step_with_control(10);
  }
  CHECK(hit.status().values() == Values{0, static_cast<double>(fault.bit), 0, 0, 0});
  CHECK(row(hit.q(), 1) == q);
  CHECK(row(hit.v(), 1) == v);
  CHECK(same_bits(hit.q().rows(0, 1), clean.q().rows(0, 1)));
  CHECK(same_bits(hit.q().rows(2, 3), clean.q().rows(2, 3)));

  clean.reset();
  hit.reset();
  clean.step_with_control(10);
  hit.step_with_control(10);
  CHECK(same_bits(hit.q(), clean.q()));
  CHECK(failed_worlds(hit.status()) == 0);
}

TEST_CASE("a world that diverges keeps the state from the step before") {
  ON_EACH_DEVICE(device);
  Simulator sim(load("{gravity: [0, 0, 0], robots: [{urdf: robot.urdf, base: fixed}]}",
                     Chain{.joint_extras = R"(<limit lower="-1e8" upper="1e8" effort="1e9" velocity="1e9"/>)"}.urdf()),
                {.worlds = 2, .device = device, .precision = Precision::f64});
  set(sim.force(), 1, 0, 2e6);  // 30,000 rad/s more with each step
  sim.step(10);
  CHECK(sim.status().values() == Values{0, status::diverged});
  CHECK_THAT(row(sim.v(), 1)[0], WithinRel(9e4, 1e-9));
}

TEST_CASE("a quaternion need not be of unit length, but must not be zero") {
  ON_EACH_DEVICE(device);
  Simulator sim(load_ours("quadruped", {"randomize={}"}), {.worlds = 3, .device = device});
  set(sim.q(), 1, 6, 2);
  set(sim.q(), 2, 6, 0);
  sim.step(20);
  CHECK(sim.status().values() == Values{0, 0, status::bad_state});
  for (int i = 0; i < 19; ++i) CHECK_THAT(row(sim.q(), 1)[i], WithinAbs(row(sim.q(), 0)[i], 1e-5));
}

TEST_CASE("a robot that starts deep in the ground comes out without being thrown") {
  ON_EACH_DEVICE(device);
  Simulator sim(load_ours("quadruped", {"randomize={}"}), {.worlds = 1, .device = device});
  set(sim.q(), 0, 2, -0.5);
  for (int visit = 0; visit < 40; ++visit) {
    sim.step(10);
    CHECK(row(sim.q())[2] < 0.5);
  }
  CHECK(row(sim.q())[2] > 0.03);
  CHECK(failed_worlds(sim.status()) == 0);
}

TEST_CASE("a crowd that starts in one place is reported, not cut short") {
  ON_EACH_DEVICE(device);
  // A hundred balls overlap in 4,950 pairs, and move together. After a single sweep, more push than can be kept.
  std::string objects;
  for (int i = 0; i < 100; ++i) {
    objects += "{name: b" + std::to_string(i) + ", sphere: 1, position: [" + number(0.01 * i) + ", 0, 0], velocity: [" +
               number(-0.1 * i) + ", 0, 0]},";
  }
  Simulator sim(load("{solver: {iterations: 1}, objects: [" + objects + "]}"), {.worlds = 1, .device = device});
  sim.step(1);
  CHECK(sim.status().values() == Values{status::crowded});
}

TEST_CASE("more worlds than fit are refused, with the number that would") {
  ON_EACH_DEVICE(device);
  const std::string message =
      refusal([&] { Simulator(load_ours("quadruped"), {.worlds = 1'900'000'000, .device = device}); });
  CHECK(message.find("quadruped.yaml: 1900000000 worlds need") != std::string::npos);
  CHECK(message.find("worlds would fit") != std::string::npos);
}

}  // namespace
}  // namespace droves::test
