#include <algorithm>
#include <cstdlib>

#include "simulator/engine.hpp"
#include "step/random_robot.hpp"

// The limb mapping against the team mapping, on random robots.
namespace droves::test {
namespace {

using backend::Mapping;

constexpr std::array anatomies{
    Anatomy{.limbs = 4, .spine = 0, .length = 3, .size = 0},
    Anatomy{.limbs = 3, .spine = 0, .length = 2, .size = 0, .floating = false},
    Anatomy{.limbs = 1, .spine = 0, .length = 6, .size = 1, .floating = false},
    Anatomy{.limbs = 1, .spine = 0, .length = 5, .size = 1},
    Anatomy{.limbs = 4, .spine = 1, .length = 4, .size = 2, .toes = 6},
    Anatomy{.limbs = 4, .spine = 2, .length = 6, .size = 3},
    Anatomy{.limbs = 6, .spine = 1, .length = 3, .size = 4, .toes = 5},
};

constexpr const char* plane = "ground: {friction: 0.7}";
constexpr const char* bouncy_plane = "ground: {friction: 0.7, restitution: 0.4}";
constexpr const char* rough_terrain = "terrain: {levels: 1, tile_size: 2, tiles: [{type: rough, height: 0.02}]}";

/// It falls, or if it is fixed swings, with its limbs on the `ground`.
Config random_scene(const Anatomy& anatomy, unsigned seed, const std::string& ground, const std::string& more = "") {
  const RandomRobot robot(anatomy, seed);
  // A limb that is too short to get out of the ground would leave the step without a solution.
  const double height = robot.reach() + (anatomy.floating ? 0.03 : (anatomy.length > 3 ? -0.01 : 0.045));
  const std::string varied = seed % 2 == 0 ? "" : R"(
  robots.it.delay: {uniform: [0, 0.01]}
  robots.it.links.*.mass: {scale: {uniform: [0.8, 1.2]}}
  robots.it.links.*.friction: {uniform: [0.4, 1]}
  robots.it.joints.*.kp: {scale: {uniform: [0.5, 1.5]}})";
  return load(ground + "\n" + more +
                  "\nrobots:\n  - {name: it, urdf: robot.urdf, base: " + (anatomy.floating ? "floating" : "fixed") +
                  ", self_collision: " + (seed % 4 < 2 ? "true" : "false") + ", position: [0, 0, " + number(height) +
                  R"(], joints: {"*": {kp: 15, kd: 0.3, armature: 0.002}}}
control: {type: random, every: 5, scale: 0.8}
randomize:
  robots.it.joints.*.velocity: {uniform: [-1, 1]})" +
                  varied,
              robot.urdf());
}

template <class Real>
Engine<Real> engine_for(const Config& config, const std::string& device, Mapping mapping, int worlds,
                        std::uint32_t first_world = 0) {
  return {config.scene(),
          {.worlds = worlds, .first_world = first_world},
          device == "cpu" ? backend::make_cpu_backend<Real>(1, mapping)
                          : backend::make_cuda_backend<Real>(0, {.mapping = mapping})};
}

/// Adds each world's difference in an array.
void compare_worlds(const Array& actual, const Array& expected, Values& differences) {
  for (int world = 0; world < expected.shape().front(); ++world)
    differences.push_back(relative_difference(row(actual, world), row(expected, world)));
}

/// How far apart limbs and teams come in two steps, from states along a run. Sorted.
Values differences_in_two_steps(const Config& config, const std::string& device) {
  constexpr int worlds = 3;
  Engine<double> limbs = engine_for<double>(config, device, Mapping::limbs, worlds);
  Engine<double> teams = engine_for<double>(config, "cpu", Mapping::teams, worlds);
  Engine<double> source = engine_for<double>(config, "cpu", Mapping::fastest, worlds);
  Values differences;
  for (int visit = 0; visit < 12; ++visit) {
    source.step(9, /*with_control=*/true);
    for (Engine<double>* engine : {&limbs, &teams}) {
      engine->reseed(0);
      engine->arrays().q.assign(source.arrays().q.values());
      engine->arrays().v.assign(source.arrays().v.values());
      engine->step(2, /*with_control=*/true);
      REQUIRE(failed_worlds(engine->arrays().status) == 0);
    }
    compare_worlds(limbs.arrays().v, teams.arrays().v, differences);
    compare_worlds(limbs.arrays().q, teams.arrays().q, differences);
  }
  std::ranges::sort(differences);
  return differences;
}

TEST_CASE("a robot takes the first size of the limb mapping that holds it") {
  const Anatomy anatomy = GENERATE(from_range(anatomies));
  CHECK(engine_for<float>(random_scene(anatomy, 0, plane), "cpu", Mapping::fastest, 1).context().model.limbs.size ==
        anatomy.size);
}

TEST_CASE("teams take what is no trunk with limbs") {
  const Anatomy anatomy = GENERATE(Anatomy{.limbs = 9, .spine = 0, .length = 2, .size = kernels::none},
                                   Anatomy{.limbs = 4, .spine = 4, .length = 5, .size = kernels::none},
                                   Anatomy{.limbs = 2, .spine = 0, .length = 8, .size = kernels::none});
  CHECK(engine_for<float>(random_scene(anatomy, 0, plane), "cpu", Mapping::fastest, 1).context().model.limbs.size ==
        kernels::none);
}

TEST_CASE("limbs and teams solve a step alike, if both sweep until nothing changes", "[large]") {
  ON_EACH_DEVICE(device);
  const unsigned seed = GENERATE(range(0U, 21U));
  const std::string ground = std::array{plane, rough_terrain, bouncy_plane}.at(seed % 3);
  const Values differences = differences_in_two_steps(
      random_scene(anatomies.at(seed % anatomies.size()), seed, ground, "solver: {type: pgs, iterations: 300}"),
      device);
  CAPTURE(seed);
  // A few steps do not settle, or have several solutions.
  CHECK(differences[differences.size() * 9 / 10] < 1e-9);
}

TEST_CASE("limbs and teams solve a step to within the default solver's tolerance of each other", "[large]") {
  ON_EACH_DEVICE(device);
  const unsigned seed = GENERATE(range(0U, 7U));
  const Values differences =
      differences_in_two_steps(random_scene(anatomies.at(seed), seed, seed % 2 == 0 ? plane : rough_terrain), device);
  CAPTURE(seed);
  CHECK(differences[differences.size() * 9 / 10] < 0.1);
}

TEST_CASE("limbs and teams tumble a pushed robot alike, through flight and substeps") {
  ON_EACH_DEVICE(device);
  const unsigned seed = GENERATE(0U, 3U, 4U, 5U, 6U);
  const Config config = load(R"(
solver: {type: pgs, iterations: 200}
robots: [{name: it, urdf: robot.urdf, base: floating, self_collision: false, joints: {"*": {kp: 15, kd: 0.3}}}]
control: {type: random}
randomize: {robots.it.angular_velocity: {uniform: [-10, 10]}})",
                             RandomRobot(anatomies.at(seed), seed).urdf());
  const auto after_flight = [&](const std::string& where, Mapping mapping) {
    Engine<double> engine = engine_for<double>(config, where, mapping, 5);
    for (int column = 0; column < 18; ++column) set(engine.external_force(), 1, column, 0.1 * column);
    engine.step(30, /*with_control=*/true);
    return engine.arrays().q.values();
  };
  CHECK(relative_difference(after_flight(device, Mapping::limbs), after_flight("cpu", Mapping::teams)) < 1e-8);
}

TEST_CASE("a limb with more contacts than its lane has room for hands the step to a team", "[kernels]") {
  ON_EACH_DEVICE(device);
  // A margin of 2 cm takes in all the toes.
  const Config config =
      random_scene({.limbs = 4, .spine = 0, .length = 3, .size = 0, .toes = 40}, 2, plane, "timestep: 0.012");
  const auto after_landing = [&](Mapping mapping) {
    Engine<double> engine = engine_for<double>(config, device, mapping, 3);
    engine.step(7, /*with_control=*/false);
    return engine.arrays().v.values();
  };
  const Values by_teams = after_landing(Mapping::teams);
  CHECK(std::abs(by_teams[2]) < 0.1);  // it has landed
  // Sweeps of the limbs would end elsewhere within the tolerance.
  CHECK(relative_difference(after_landing(Mapping::limbs), by_teams) < 1e-9);
}

/// Sets DROVES_CPU while it lives.
struct OnInstructions {
  explicit OnInstructions(const char* name) { setenv("DROVES_CPU", name, 1); }
  OnInstructions(const OnInstructions&) = delete;
  OnInstructions& operator=(const OnInstructions&) = delete;
  ~OnInstructions() { unsetenv("DROVES_CPU"); }
};

TEST_CASE("a world has the same bits in any place of a register or a warp, and in any launch", "[large]") {
  ON_EACH_DEVICE(device);
  const char* const instructions = GENERATE("baseline", "avx2", "avx512");
  if (device != "cpu" && instructions != std::string("baseline")) return;
  const OnInstructions on(instructions);
  const unsigned seed = GENERATE(range(0U, 14U));
  CAPTURE(instructions, seed);
  const Config config = random_scene(anatomies.at(seed % anatomies.size()), seed,
                                     std::array{plane, rough_terrain, bouncy_plane}.at(seed % 3));
  const auto run = [&](int worlds, std::uint32_t first_world, int steps_a_launch) {
    Engine<float> engine = engine_for<float>(config, device, Mapping::limbs, worlds, first_world);
    for (int done = 0; done < 90; done += steps_a_launch) engine.step(steps_a_launch, /*with_control=*/true);
    REQUIRE(failed_worlds(engine.arrays().status) == 0);
    return engine.arrays().v;
  };
  const Array whole = run(9, 0, 90);
  CHECK(same_bits(run(1, 2, 90), whole.rows(2, 1)));
  CHECK(same_bits(run(4, 5, 1), whole.rows(5, 4)));
}

TEMPLATE_TEST_CASE("every limb kernel of the GPU gives what the CPU gives", "[kernels]", float, double) {
  if (!gpu_expected()) SKIP("there is no GPU");
  const unsigned seed = GENERATE(range(0U, 14U));
  CAPTURE(seed);
  const Config config = random_scene(anatomies.at(seed % anatomies.size()), seed, seed < 7 ? plane : rough_terrain);
  const auto run = [&](const std::string& device) {
    Engine<TestType> engine = engine_for<TestType>(config, device, Mapping::limbs, 9);
    engine.step(24, /*with_control=*/true);
    return engine.arrays().q;
  };
  Values differences;
  compare_worlds(run("cuda"), run("cpu"), differences);
  std::ranges::sort(differences);
  CAPTURE(differences);
  // Rounding may decide whether a world takes another sweep.
  CHECK(differences[differences.size() / 2] < (std::is_same_v<TestType, float> ? 1e-3 : 1e-8));
}

}  // namespace
}  // namespace droves::test
