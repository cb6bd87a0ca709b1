// The statistics against a closed form, through the real simulator.

#include <cmath>

#include "analysis/statistics.hpp"
#include "support/catch.hpp"

using namespace droves;
using namespace droves::analysis;

namespace {

// Gravity is tilted, to (g_x, 0, -g_z). A box with friction mu slides if mu < g_x / g_z, and after t seconds it has the
// speed (g_x - mu g_z) t. The other draws are decoys.
constexpr const char* slope = R"(
  worlds: 128
  duration: 0.02
  timestep: 0.005
  gravity: [5.3, 0, -10]
  solver: {iterations: 50}
  ground: {friction: 1}
  objects: [{name: box, box: [0.2, 0.3, 0.05], mass: 1, position: [0, 0, 0.025]}]
  randomize:
    objects.box.mass: {log_uniform: [0.5, 5]}
    objects.box.position.y: {normal: [0, 0.1]}
    ground.friction: {uniform: [0.2, 1]}
    objects.box.position.x: {choice: [-1, 0, 1]}
  metrics: {speed: {final: linear_velocity, links: box, frame: world, parts: x}}
  failure: {slid: {type: signal, of: linear_velocity, links: box, frame: world, parts: x, above: 1.0e-4}}
  early_stop: false)";

// It has slid once it is faster than 1e-4 m/s, which takes a little less friction than 0.53.
constexpr double chance_of_sliding = (0.53 - 1e-4 / (10 * 0.02) - 0.2) / 0.8;
constexpr double mean_speed = 10 * 0.02 * (0.53 - 0.2) * (0.53 - 0.2) / 2 / 0.8;

Study study_of(const Config& config, const scene::Sampling& sampling) {
  StudyBatch batch(config, {.worlds = config.worlds(), .device = "cpu", .threads = 1});
  Study study;
  study.columns = batch.columns();
  study.rows = batch.run(0, config.worlds(), [](std::int64_t /*steps_done*/) {});
  study.sampling = sampling;
  study.threads = 1;
  return study;
}

}  // namespace

TEST_CASE("for a box on a slope, 95% intervals cover the truth in 92 to 99% of 400 seeds, and friction ranks first") {
  using Method = scene::Sampling::Method;
  const int method = GENERATE(0, 1, 2);
  const std::string setting =
      std::array{"random", "{method: latin_hypercube, replicates: 16}", "{method: sobol, replicates: 16}"}[method];
  const scene::Sampling sampling{static_cast<Method>(method), method == 0 ? 1 : 16};

  constexpr int seeds = 400;
  int rates_covered = 0;
  int means_covered = 0;
  int friction_first = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const Study study =
        study_of(Config::from_text(slope, ".", {"sampling=" + setting, "seed=" + std::to_string(seed)}), sampling);
    const Statistics statistics = statistics_of(study);
    const Interval rate = statistics.failure->rate.estimate.interval;
    const Interval mean = statistics.columns[columns_with(study, ResultColumn::Role::metric).front()].mean.interval;
    const Effect& first = statistics.rankings.front().effects.front();
    if (rate.low <= chance_of_sliding && chance_of_sliding <= rate.high) ++rates_covered;
    if (mean.low <= mean_speed && mean_speed <= mean.high) ++means_covered;
    if (study.columns[first.parameter].name == "ground.friction" && first.direction == "falling") ++friction_first;
  }

  CAPTURE(setting);
  for (const int covered : {rates_covered, means_covered}) {
    CHECK(covered >= 0.92 * seeds);
    CHECK(covered <= 0.99 * seeds);
  }
  CHECK(friction_first == seeds);
}
