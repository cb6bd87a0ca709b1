#include "study/run.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "bench/benchmark.hpp"
#include "bench/scaling.hpp"
#include "droves/simulator.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace droves;
using namespace droves::bench;
using namespace droves::study;

namespace {

constexpr const char* ball = R"(
    duration: 0.1
    timestep: 0.01
    gravity: [0, 0, -10]
    objects: [{name: ball, sphere: 0.1, position: [0, 0, 2]}])";

Config falling_ball(const std::vector<std::string>& overrides = {}) { return Config::from_text(ball, ".", overrides); }

Simulator on_cpu(const Config& config, std::int64_t worlds) {
  return Simulator(config, {.worlds = worlds, .device = "cpu", .precision = Precision::f64});
}

// Semi-implicit Euler falls g h^2 n (n + 1) / 2 in n steps.
constexpr double final_height = 2 - 10 * 0.01 * 0.01 * 10 * 11 / 2;

}  // namespace

TEST_CASE("the steps cover the duration, and rounding adds none") {
  CHECK(falling_ball({"duration=0.07", "timestep=0.005"}).steps() == 14);
  CHECK(falling_ball({"duration=0.071", "timestep=0.005"}).steps() == 15);
  CHECK(falling_ball({"duration=0.0001"}).steps() == 1);
}

TEST_CASE("a job cut into launches takes every step once") {
  Simulator simulator = on_cpu(falling_ball(), 2048);
  std::vector<std::int64_t> reports;
  simulator.advance(10, /*with_control=*/false, [&](std::int64_t done) { reports.push_back(done); });
  REQUIRE_FALSE(reports.empty());
  CHECK(std::ranges::is_sorted(reports));
  CHECK(reports.back() < 10);
  CHECK_THAT(simulator.q().values()[2], WithinAbs(final_height, 1e-12));
}

TEST_CASE("a study that is stopped and resumed in other chunks gives the same files, and replays") {
  const test::Folder folder;
  const auto text_of = [&](const char* file) { return read_text_file(folder.path() / file); };
  RunSettings settings{
      .source = {.text = ball,
                 .overrides = {"randomize.objects.ball.position.x={uniform: [0, 1]}", "record={worlds: [1, 8]}"}},
      .options = {.worlds = 10, .device = "cpu"},
      .folder = folder.path() / "whole"};
  CHECK(run(settings, {}).simulated == 10);

  Hooks stopping;
  stopping.progress = [](double share) {
    if (share > 0.65) throw std::runtime_error("stop");
  };
  settings.folder = folder.path() / "parts";
  settings.chunk = 3;
  CHECK_THROWS_AS(run(settings, stopping), std::runtime_error);
  settings.chunk = 2;
  settings.if_used = IfUsed::resume;
  CHECK(run(settings, {}).simulated == 4);
  CHECK(text_of("parts/worlds.csv") == text_of("whole/worlds.csv"));
  CHECK(text_of("parts/trajectories.csv") == text_of("whole/trajectories.csv"));

  replay({.run = settings.folder, .world = 7, .folder = folder.path() / "one"}, {});
  const std::string lines = text_of("one/worlds.csv");
  CHECK(text_of("whole/worlds.csv").find(lines.substr(lines.find("\n7,"))) != std::string::npos);
}

TEST_CASE("the serial fraction is that of the law which made the times") {
  constexpr double serial = 0.07;
  ScalingSeries fixed{"threads", ScalingSeries::Law::amdahl, "cpu"};
  ScalingSeries growing{"threads", ScalingSeries::Law::gustafson, "cpu"};
  for (const int count : {1, 2, 4, 12}) {
    const double p = count;
    fixed.points.push_back({p, 1200, 3 * (serial + (1 - serial) / p)});
    growing.points.push_back({p, 100 * count, 3 * p / (serial + (1 - serial) * p)});
  }
  CHECK_THAT(fixed.serial_fraction().value_or(0), WithinAbs(serial, 1e-12));
  CHECK_THAT(growing.serial_fraction().value_or(0), WithinAbs(serial, 1e-12));
  CHECK_THAT(fixed.efficiency(fixed.points[1]), WithinAbs(1 / (1 + serial), 1e-12));
  fixed.points.resize(1);
  CHECK_FALSE(fixed.serial_fraction());
}

TEST_CASE("a benchmark simulates the duration, also when the control period does not divide it") {
  Simulator simulator = on_cpu(falling_ball(), 3);
  REQUIRE(10 % simulator.config().control_period() != 0);
  const Benchmark result = benchmark(simulator, 2, Stopwatch());
  CHECK_THAT(result.mean_base_height.value_or(0), WithinAbs(final_height, 1e-12));
  CHECK_THAT(simulator.q().values()[2], WithinAbs(final_height, 1e-12));
}
