#include "simulator/engine.hpp"
#include "step/scenes.hpp"
#include "step/sensors_scene.hpp"

namespace droves::test {
namespace {

constexpr int steps = 60;

Config any_scene() {
  const int which = GENERATE(range(0, 13));
  if (which == 12) return swinging_scene();
  if (which == 11) return hard_scene();
  if (which >= 9) return cluttered_scene("auto", which == 9 ? 2 : 8);
  if (which == 8) return spinning_scene();
  if (which == 7) return rake_scene();
  if (which == 0) return busy_scene();
  if (which == 3) return geared_scene();
  if (which >= 4) return cluttered_scene(which == 4 ? "admm" : "pgs", which == 5 ? 8 : 2);
  return load_ours(which == 1 ? "quadruped" : "humanoid");
}

struct Outcome {
  Array q, v;

  [[nodiscard]] Outcome part(int first, int count) const { return {q.rows(first, count), v.rows(first, count)}; }
  bool operator==(const Outcome& other) const { return same_bits(q, other.q) && same_bits(v, other.v); }
};

Outcome run(const Config& config, const Options& options, int steps_a_launch = steps) {
  Simulator sim(config, options);
  for (int done = 0; done < steps; done += steps_a_launch) sim.step_with_control(steps_a_launch);
  REQUIRE(failed_worlds(sim.status()) == 0);
  return {sim.q(), sim.v()};
}

template <class Real>
Outcome run_engine(const Config& config, const std::string& device, std::optional<int> fast_rows,
                   const backend::CudaChoices& choices = {}) {
  Engine<Real> engine(
      config.scene(), {.worlds = 7, .fast_rows = fast_rows},
      device == "cpu" ? backend::make_cpu_backend<Real>(0) : backend::make_cuda_backend<Real>(0, choices));
  engine.step(steps, /*with_control=*/true);
  REQUIRE(failed_worlds(engine.arrays().status) == 0);
  return {engine.arrays().q, engine.arrays().v};
}

TEST_CASE("a world's bits depend on its inputs, the seed and its index, and on nothing else") {
  ON_EACH_DEVICE(device);
  const Config config = any_scene();
  const Precision precision = GENERATE(Precision::f32, Precision::f64);
  const auto options = [&](int worlds, int first_world = 0, int threads = 0) {
    return Options{
        .worlds = worlds, .device = device, .precision = precision, .threads = threads, .first_world = first_world};
  };
  const Outcome whole = run(config, options(13));
  CHECK(run(config, options(13)) == whole);
  CHECK(run(config, options(1)) == whole.part(0, 1));
  CHECK(run(config, options(6)) == whole.part(0, 6));
  CHECK(run(config, options(3, 9)) == whole.part(9, 3));
  CHECK(run(config, options(13, 0, 1)) == whole);
  CHECK(run(config, options(13, 0, 5)) == whole);
  CHECK(run(config, options(13), 4) == whole);
  CHECK(run(config, options(13), 1) == whole);

  CHECK_FALSE(whole.part(0, 1) == whole.part(1, 1));
  Options reseeded = options(13);
  reseeded.seed = std::uint64_t{1} << 40U;
  CHECK_FALSE(run(config, reseeded) == whole);
}

TEST_CASE("step(4) gives the bits of four step(1)") {
  ON_EACH_DEVICE(device);
  const Config config = any_scene();
  Simulator together(config, {.worlds = 5, .device = device});
  Simulator apart(config, {.worlds = 5, .device = device});
  for (int launch = 0; launch < 15; ++launch) together.step(4);
  for (int launch = 0; launch < 60; ++launch) apart.step(1);
  CHECK(Outcome{together.q(), together.v()} == Outcome{apart.q(), apart.v()});
  CHECK(same_bits(together.contact_forces(), apart.contact_forces()));
}

TEST_CASE("a call that is made in parts gives the sensors' readings of the whole") {
  ON_EACH_DEVICE(device);
  Simulator whole(sensing_scene(), {.worlds = 3, .device = device});
  Simulator parts(sensing_scene(), {.worlds = 3, .device = device});
  whole.step(30);
  parts.step(7, {.after = 23});
  parts.step(20, {.before = 7, .after = 3});
  parts.step(3, {.before = 27});
  for (const std::string& name : whole.sensor_names()) CHECK(same_bits(parts.sensor(name), whole.sensor(name)));
}

TEMPLATE_TEST_CASE("fast scratch for only two rows gives the same bits", "", float, double) {
  ON_EACH_DEVICE(device);
  const Config config = any_scene();
  CHECK(run_engine<TestType>(config, device, 2) == run_engine<TestType>(config, device, {}));
}

TEMPLATE_TEST_CASE("scratch in device memory gives the bits of scratch in shared memory", "", float, double) {
  if (!gpu_expected()) SKIP("there is no GPU");
  const Config config = any_scene();
  const auto run_teams = [&](bool in_shared) {
    return run_engine<TestType>(
        config, "cuda", {}, {.whole_warps = true, .use_shared_memory = in_shared, .mapping = backend::Mapping::teams});
  };
  CHECK(run_teams(false) == run_teams(true));
}

TEST_CASE("a team that takes many worlds in turn gives each the bits that it has alone", "[large]") {
  if (!gpu_expected()) SKIP("there is no GPU");
  const Config config = any_scene();
  const Outcome many = run(config, {.worlds = 50001, .device = "cuda"});
  CHECK(run(config, {.worlds = 4096, .device = "cuda"}) == many.part(0, 4096));
  CHECK(run(config, {.worlds = 3, .device = "cuda", .first_world = 49998}) == many.part(49998, 3));
}

}  // namespace
}  // namespace droves::test
