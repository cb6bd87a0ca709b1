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
  seen.insert(seen.end(), engine.readings().begin(), engine.readings().end());
  const auto result = [&](int size) {
    return static_cast<Real*>(seen.emplace_back(Array::zeros(engine.real_type, {3, size}, device)).data());
  };
  const int nv = static_cast<int>(arrays.v.shape()[1]);
  backend::Backend<Real>& backend = engine.backend();
  backend.run(kernels::LinkPosesJob<Real>{result(links * 7)});
  backend.run(kernels::ContactForcesJob<Real>{result(links * 3)});
  backend.run(kernels::MassMatrixJob<Real>{result(nv * nv), true});
  backend.run(kernels::InverseDynamicsJob<Real>{static_cast<const Real*>(arrays.v.data()), result(nv)});
  backend.run(kernels::JacobianJob<Real>{result(6 * nv), links - 1});
  backend.run(kernels::MomentumJob<Real>{result(3), result(6), kernels::none});
  backend.run(kernels::TaskFactorJob<Real>{result(12 * nv), 2, 2, {0, links - 1}});
  Real* M = result(nv * nv);
  backend.run(kernels::MassMatrixJob<Real>{M, false});
  backend.run(kernels::SolveJob<Real>{M, result(nv * nv), nv, false});
  // Damped, or the condition of a long chain's M would be what is tested.
  backend.run(kernels::InvertJob<Real>{M, result(nv * nv), nv, 100});
  return seen;
}

/// Compares a back end with the CPU's single lane.
template <class Real, class MakeBackend>
void check_against_one_lane(MakeBackend make_backend, double tolerance) {
  const int which = GENERATE(range(0, 10));
  const std::vector<Config> configs{busy_scene(),
                                    load_ours("humanoid"),
                                    lying_chain(13),
                                    geared_scene(),
                                    cluttered_scene("pgs", 2),
                                    cluttered_scene("pgs", 7),
                                    cluttered_scene("admm", 2),
                                    load_ours("four_bar"),
                                    sensing_scene(),
                                    load("objects: [{name: ball, sphere: 1}]")};
  const Config& config = configs.at(which);
  const int links = static_cast<int>(Simulator(config, {.worlds = 1, .device = "cpu"}).link_names().size());
  // Three worlds, so that a team runs past the end of the batch.
  const BatchSettings settings{.worlds = 3, .fast_rows = 4};
  const auto expected = exercise<Real>({config.scene(), settings, backend::make_cpu_backend<Real>(1)}, links);
  const auto actual = exercise<Real>({config.scene(), settings, make_backend()}, links);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(which, i);
    CHECK(relative_difference(actual[i].values(), expected[i].values()) <= tolerance);
  }
}

TEST_CASE("teams of host threads give what one lane gives", "[threaded]") {
  check_against_one_lane<double>(make_threaded_backend, 1e-10);
}

TEST_CASE("every GPU kernel gives what one lane gives", "[kernels]") {
  if (!gpu_expected()) SKIP("there is no GPU");
  const backend::CudaChoices choices{.whole_warps = GENERATE(false, true), .use_shared_memory = GENERATE(true, false)};
  if (GENERATE(true, false)) {
    check_against_one_lane<float>([&] { return backend::make_cuda_backend<float>(0, choices); }, 1e-3);
  } else {
    check_against_one_lane<double>([&] { return backend::make_cuda_backend<double>(0, choices); }, 1e-10);
  }
}

}  // namespace
}  // namespace droves::test
