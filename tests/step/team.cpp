#include <algorithm>
#include <cmath>

#include "simulator/engine.hpp"
#include "step/scenes.hpp"
#include "step/sensors_scene.hpp"
#include "step/threaded_backend.hpp"

namespace droves::test {
namespace {

/// Steps, with a failing world and a reset on the way, and returns what can be seen of the result.
template <class Real>
std::vector<Array> exercise(Engine<Real> engine, int links) {
  const StateArrays& arrays = engine.arrays();
  engine.step(8, /*with_control=*/true);
  set(arrays.v, 1, 0, HUGE_VAL);
  engine.step(2, /*with_control=*/true);
  const Device device = engine.backend().device();
  const Array mask = Array::zeros(DataType::u8, {3}, device);
  mask.assign(Values{0, 1, 0});
  engine.reset(static_cast<const std::uint8_t*>(mask.data()));
  engine.step(2, /*with_control=*/true);

  std::vector<Array> seen{arrays.q, arrays.v, arrays.status, arrays.samples};
  for (int sensor = 0; sensor < engine.sensors().infos.size; ++sensor) seen.push_back(engine.reading(sensor));
  const auto result = [&](int size) {
    return static_cast<Real*>(seen.emplace_back(Array::zeros(engine.real_type, {3, size}, device)).data());
  };
  const int nv = static_cast<int>(arrays.v.shape()[1]);
  backend::Backend<Real>& backend = engine.backend();
  backend.run(kernels::LinkPosesJob<Real>{result(links * 7)});
  backend.run(kernels::ContactForcesJob<Real>{result(links * 3)});
  Real* factor = result(nv * nv);
  backend.run(kernels::MassMatrixJob<Real>{factor, true});
  backend.run(kernels::InverseDynamicsJob<Real>{static_cast<const Real*>(arrays.v.data()), result(nv)});
  backend.run(kernels::JacobianJob<Real>{result(6 * nv), links - 1});
  backend.run(kernels::MomentumJob<Real>{result(3), result(6), kernels::none});
  backend.run(kernels::TaskFactorJob<Real>{result(12 * nv), 2, 2, {0, links - 1}});
  Real* M = result(nv * nv);
  backend.run(kernels::MassMatrixJob<Real>{M, false});
  backend.run(kernels::SolveJob<Real>{factor, result(nv * nv), nv, false});
  backend.run(kernels::InvertJob<Real>{M, result(nv * nv), nv, 1});
  return seen;
}

/// Scenes whose contacts all have closed forms.
Config plain_scene() {
  const int which = GENERATE(range(0, 8));
  UNSCOPED_INFO("plain scene " << which);
  const std::vector<Config> configs{busy_scene(),     load_ours("humanoid"), lying_chain(13),
                                    geared_scene(),   load_ours("four_bar"), load("objects: [{name: ball, sphere: 1}]"),
                                    spinning_scene(), swinging_scene()};
  return configs.at(which);
}

/// Scenes in which round solids meet. The search for their nearest points ends within a tolerance, and rounding decides
/// where, so two compilers agree on them only to that tolerance. So it is with the solver's second stage.
Config searching_scene() {
  const int which = GENERATE(range(0, 7));
  UNSCOPED_INFO("searching scene " << which);
  if (which == 3) return sensing_scene();
  if (which == 6) return hard_scene();
  if (which > 3) return cluttered_scene("auto", which == 4 ? 2 : 7);
  return cluttered_scene(which == 2 ? "admm" : "pgs", which == 1 ? 7 : 2);
}

/// How far each result of a back end is from that of the CPU's single lane. The first is q.
template <class Real>
Values differences_from_one_lane(const Config& config, std::unique_ptr<backend::Backend<Real>> backend) {
  const int links = static_cast<int>(Simulator(config, {.worlds = 1, .device = "cpu"}).link_names().size());
  // Three worlds, so that a team runs past the end of the batch. In a few of a hundred, crowded objects make
  // millimetres of any rounding within these steps, and world 1 is among them.
  const BatchSettings settings{.worlds = 3, .first_world = 3, .fast_rows = 4};
  const auto expected =
      exercise<Real>({config.scene(), settings, backend::make_cpu_backend<Real>(1, backend::Mapping::teams)}, links);
  const auto actual = exercise<Real>({config.scene(), settings, std::move(backend)}, links);
  Values differences;
  for (std::size_t i = 0; i < expected.size(); ++i)
    differences.push_back(relative_difference(actual[i].values(), expected[i].values()));
  return differences;
}

template <class Real>
std::unique_ptr<backend::Backend<Real>> any_gpu_kernel() {
  const int which = GENERATE(0, 1, 2);
  return backend::make_cuda_backend<Real>(
      0, {.whole_warps = which == 1, .use_shared_memory = which != 2, .mapping = backend::Mapping::teams});
}

TEST_CASE("teams of host threads give what one lane gives", "[threaded]") {
  const Config config = GENERATE(true, false) ? plain_scene() : searching_scene();
  CHECK(std::ranges::max(differences_from_one_lane(config, make_threaded_backend())) <= 1e-10);
}

TEST_CASE("lanes that share out the pieces of terrain find the contacts that one lane finds", "[threaded]") {
  const Config config = rake_scene();
  Engine<double> alone(config.scene(), {.worlds = 3}, backend::make_cpu_backend<double>(1));
  Engine<double> shared(config.scene(), {.worlds = 3}, make_threaded_backend());
  for (int step = 0; step < 12; ++step) {
    // Points along an edge are equally useful, so rounding chooses among them. Both must start from the same bits.
    shared.arrays().q.assign(alone.arrays().q.values());
    shared.arrays().v.assign(alone.arrays().v.values());
    alone.step(1, /*with_control=*/false);
    shared.step(1, /*with_control=*/false);
    CHECK(relative_difference(shared.arrays().v.values(), alone.arrays().v.values()) <= 1e-10);
  }
  CHECK(std::abs(alone.arrays().v.values()[2]) < 0.01);  // it has landed
}

TEMPLATE_TEST_CASE("every GPU kernel gives what one lane gives", "[kernels]", float, double) {
  if (!gpu_expected()) SKIP("there is no GPU");
  const Config config = plain_scene();
  const Values differences = differences_from_one_lane(config, any_gpu_kernel<TestType>());
  CAPTURE(differences);
  CHECK(std::ranges::max(differences) <= (std::is_same_v<TestType, float> ? 1e-3 : 1e-10));
}

TEMPLATE_TEST_CASE("every GPU kernel moves round solids as one lane does", "[kernels]", float, double) {
  if (!gpu_expected()) SKIP("there is no GPU");
  const Config config = searching_scene();
  const Values differences = differences_from_one_lane(config, any_gpu_kernel<TestType>());
  CAPTURE(differences);
  CHECK(differences.front() <= (std::is_same_v<TestType, float> ? 1e-3 : 1e-5));
}

TEMPLATE_TEST_CASE("every GPU kernel lands a rake on many pieces of terrain", "[kernels]", float, double) {
  if (!gpu_expected()) SKIP("there is no GPU");
  // Rounding chooses among its points in f64 too.
  CHECK(differences_from_one_lane(rake_scene(), any_gpu_kernel<TestType>()).front() <= 1e-3);
}

}  // namespace
}  // namespace droves::test
