#include <algorithm>
#include <cmath>
#include <iostream>

#include "step/scenes.hpp"

namespace droves::test {
namespace {

/// |dv| / max(|v|, 1) between two simulators after one step, sorted, from states along a run of the config.
Values step_differences(const Config& config, Options first, Options second) {
  constexpr int worlds = 128;
  first.worlds = worlds;
  second.worlds = worlds;
  Simulator source(config, first);
  Values differences;
  for (int visit = 0; visit < 20; ++visit) {
    source.step_with_control(9);
    const auto step_from_source = [&](const Options& options) {
      Simulator sim(config, options);
      sim.q().assign(source.q().values());
      sim.v().assign(source.v().values());
      sim.target().assign(source.target().values());
      sim.step();
      return sim.v().values();
    };
    const Values a = step_from_source(first);
    const Values b = step_from_source(second);
    const std::size_t nv = a.size() / worlds;
    for (std::size_t start = 0; start < a.size(); start += nv) {
      double difference = 0;
      double size = 0;
      for (std::size_t i = start; i < start + nv; ++i) {
        difference += (a[i] - b[i]) * (a[i] - b[i]);
        size += a[i] * a[i];
      }
      differences.push_back(std::sqrt(difference / std::max(size, 1.0)));
    }
  }
  std::ranges::sort(differences);
  return differences;
}

void check_agreement(const std::string& name, const Config& config) {
  const auto compare = [&](const char* what, const Options& first, const Options& second, double median_bound,
                           double tail_bound) {
    const Values differences = step_differences(config, first, second);
    const double median = differences[differences.size() / 2];
    const double tail = differences[differences.size() * 99 / 100];
    std::cout << name << ", " << what << ": median " << median << ", 99% under " << tail << '\n';
    CHECK(median < median_bound);
    CHECK(tail < tail_bound);
  };
  // Across precisions the model's lengths are rounded too, which two f32 builds have in common.
  compare("f32 against f64", {.device = "cpu"}, {.device = "cpu", .precision = Precision::f64}, 2e-5, 2e-4);
  if (!gpu_expected()) return;
  compare("GPU against CPU, f32", {.device = "cpu"}, {.device = "cuda"}, 2e-5, 1e-4);
  compare("GPU against CPU, f64", {.device = "cpu", .precision = Precision::f64},
          {.device = "cuda", .precision = Precision::f64}, 1e-13, 1e-11);
}

TEST_CASE("one step agrees across precisions and devices on our robots", "[large]") {
  const std::string name = GENERATE(as<std::string>{}, "quadruped", "humanoid", "arm");
  check_agreement(name, load_ours(name));
}

TEST_CASE("one step agrees across precisions and devices on the benchmark scenes", "[large]") {
  NEEDS_SHARED_FOLDER();
  const std::string name = GENERATE(as<std::string>{}, "go2", "g1");
  check_agreement(name, Config::from_file(shared_folder() / "scenes" / (name + ".yaml")));
}

}  // namespace
}  // namespace droves::test
