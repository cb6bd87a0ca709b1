#include <algorithm>
#include <cmath>

#include "step/sensors_scene.hpp"

namespace droves::test {
namespace {

Config swinging(const std::string& sensors) {
  return load("robots: [{name: arm, urdf: robot.urdf, base: fixed, joints: {'*': {position: 1}}}]\nsensors: " + sensors,
              Chain{.joints = 2}.urdf());
}

Values difference(Values a, const Values& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b.at(i);
  return a;
}

double mean_product(const Values& a, const Values& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b.at(i);
  return sum / static_cast<double>(a.size());
}

/// A reading without the columns that depend on how the steps were split into calls.
Values without_tallies(const Array& reading) {
  Values values = reading.values();
  const bool is_force = reading.shape().size() > 2 && reading.shape().back() == 7;
  for (std::size_t i = 0; is_force && i < values.size(); ++i) values[i] = i % 7 < 3 ? values[i] : 0;
  return values;
}

TEST_CASE("noise is new in each step, and a bias in each episode, with the given spread") {
  ON_EACH_DEVICE(device);
  Simulator sim(
      swinging("[{name: noisy, type: joint_position, noise: 0.1}, {name: biased, type: joint_position, bias: 0.1}]"),
      {.worlds = 4000, .device = device});
  const auto error = [&](const char* name) { return difference(sim.sensor(name).values(), sim.q().values()); };
  const Values noise = error("noisy");
  const Values bias = error("biased");
  // 8,000 samples leave a standard error of 1.6e-4 in a variance of 0.01, and of 1.1e-3 in a mean.
  for (const Values& errors : {noise, bias}) {
    CHECK_THAT(mean_product(errors, errors), WithinAbs(0.01, 7e-4));
    CHECK_THAT(mean_product(errors, Values(errors.size(), 1)), WithinAbs(0, 5e-3));
  }
  CHECK_THAT(mean_product(noise, bias), WithinAbs(0, 5e-4));
  sim.step();
  CHECK_THAT(mean_product(error("noisy"), noise), WithinAbs(0, 5e-4));
  CHECK(relative_difference(error("biased"), bias) < 1e-6);
  sim.reset();
  CHECK_THAT(mean_product(error("noisy"), noise), WithinAbs(0, 5e-4));
  CHECK_THAT(mean_product(error("biased"), bias), WithinAbs(0, 5e-4));
}

TEST_CASE("errors reach only the channels that are named, and keep a ray within its range") {
  ON_EACH_DEVICE(device);
  Simulator sim(swinging("[{type: link_velocity, links: link0, noise: {angular: 1}},"
                         " {type: rays, link: link0, directions: [[0, 0, 1]], range: 2, noise: 5}]"),
                {.worlds = 50, .device = device});
  const Values velocity = row(sim.sensor("link_velocity"));
  CHECK(norm(vector_at(velocity, 0)) == 0);
  CHECK(norm(vector_at(velocity, 3)) > 0);
  CHECK(std::ranges::min(sim.sensor("rays").values()) == 0);
  CHECK(std::ranges::max(sim.sensor("rays").values()) == 2);
}

TEST_CASE("a delayed sensor shows an earlier step, and never one from before the reset") {
  ON_EACH_DEVICE(device);
  constexpr int delay = 3;
  const int steps = GENERATE(1, 2, 5);
  const Config config = swinging(
      "[{name: now, type: link_velocity, links: link2}, {name: late, type: link_velocity, links: link2, delay: "
      "0.015}]");
  Simulator single(config, {.device = device});
  std::vector<Values> past;
  for (int step = 0; step <= 20; ++step, single.step()) past.push_back(row(single.sensor("now")));
  REQUIRE(past[1] != past[0]);

  Simulator sim(config, {.device = device});
  for (int episode = 0; episode < 2; ++episode, sim.reset()) {
    for (int step = 0; step <= 20; step += steps, sim.step(steps)) {
      CHECK(row(sim.sensor("late")) == past[std::max(step - delay, 0)]);
    }
  }
}

TEST_CASE("readings do not depend on the batch, nor on how steps are split into calls") {
  ON_EACH_DEVICE(device);
  const Config config = sensing_scene();
  Simulator whole(config, {.worlds = 7, .device = device});
  Simulator part(config, {.worlds = 2, .device = device, .first_world = 4});
  Simulator single(config, {.worlds = 7, .device = device});
  for (int call = 0; call < 15; ++call) {
    whole.step_with_control(4);
    part.step_with_control(4);
    for (int i = 0; i < 4; ++i) single.step_with_control(1);
    for (const std::string& name : whole.sensor_names()) {
      CAPTURE(call, name);
      REQUIRE(same_bits(whole.sensor(name).rows(4, 2), part.sensor(name)));
      REQUIRE(without_tallies(whole.sensor(name)) == without_tallies(single.sensor(name)));
    }
  }
  CHECK(failed_worlds(whole.status()) == 0);
}

TEST_CASE("a world that fails keeps its readings, and a reset renews only those of its own worlds") {
  ON_EACH_DEVICE(device);
  Simulator sim(sensing_scene(), {.worlds = 2, .device = device});
  const auto readings = [&](int world) {
    std::vector<Values> all;
    for (const std::string& name : sim.sensor_names()) all.push_back(row(sim.sensor(name), world));
    return all;
  };
  const Values first_rays = row(sim.sensor("rays"));
  sim.step_with_control(20);
  const std::vector<Values> last_good = readings(0);
  set(sim.v(), 0, 0, NAN);
  sim.step(4);
  CHECK(readings(0) == last_good);

  const std::vector<Values> other = readings(1);
  const Array mask = Array::zeros(DataType::u8, {2}, {});
  mask.assign(Values{1, 0});
  sim.reset(mask);
  CHECK(readings(1) == other);
  CHECK(row(sim.sensor("rays")) == first_rays);
}

TEST_CASE("a faulty sensor is refused with its cause") {
  const auto [sensors, cause] = GENERATE(table<std::string, std::string>({
      {"[{link: link1}]", "has no type"},
      {"[{type: imu}]", "has no link"},
      {"[{type: imu, link: lnk1}]", R"("lnk1" matches no link; the nearest is "link1")"},
      {"[{type: imu, link: 'link*'}]", "matches 3 links, expected one"},
      {"[{type: imu, link: link1, range: 2}]", R"(unknown key "range")"},
      {"[{type: imu, link: link1, noise: {acceleraton: 1}}]", R"(the nearest is "acceleration")"},
      {"[{type: joint_torque, noise: -1}]", "expected zero or a positive number"},
      {"[{type: joint_torque, joints: []}]", "expected at least one moving joint"},
      {"[{type: joint_torque, delay: 20}]", "is 4000 steps, expected at most 1000"},
      {"[{type: joint_torque}, {type: joint_torque}]", "is already taken"},
      {"[{type: height_scan, link: link1}]", "has nothing to scan"},
      {"[{type: rays, link: link1}]", "needs exactly one of"},
      {"[{type: rays, link: link1, directions: [[0, 0, 0]]}]", "is zero"},
      {"[{type: rays, link: link1, grid: {spacing: 1e-6}}]", "expected at most 65536"},
      {"[{type: rays, link: link1, grid: {spacing: 0.005}, delay: 4}]", "use fewer rays or shorter delays"},
      {"[{type: contact_force, links: link1, against: ground}]", R"("ground" matches no link)"},
  }));
  const std::string message = refusal([text = sensors] { Simulator(swinging(text), {.device = "cpu"}); });
  CAPTURE(sensors, message);
  CHECK(message.find(cause) != std::string::npos);
}

}  // namespace
}  // namespace droves::test
