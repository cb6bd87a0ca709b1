#include "scene/scene.hpp"
#include "simulator/task_bank.hpp"
#include "step/helpers.hpp"
#include "step/threaded_backend.hpp"

namespace droves::test {
namespace {

constexpr int worlds = 3;

/// Goes through every job that a task, a write, a copy or a sequence needs, and returns what can be seen of the result.
template <class Real>
std::vector<Values> exercise_task(const Config& config, std::unique_ptr<backend::Backend<Real>> given) {
  Engine<Real> engine(config.scene(), {.worlds = worlds}, std::move(given));
  backend::Backend<Real>& backend = engine.backend();
  const auto zeros = [&](DataType type, const Array::Shape& shape) {
    return Array::zeros(type, shape, backend.device());
  };
  TaskArrays arrays;
  const kernels::Task<Real> task = place_task(*config.scene().task, engine, engine.storage(), arrays);
  engine.follow_curriculum(task.terrain_levels);
  backend.run(kernels::TaskJob<Real>{task, {.commands = true, .observations = true}});
  set(engine.arrays().parameters.front(), 1, 0, 0.5);

  const Array actions = zeros(engine.real_type, {worlds, task.action_filters.size});
  const auto* done = static_cast<const std::uint8_t*>(arrays.done.data());
  for (int i = 0; i < 4; ++i) {
    set(actions, 2, 1, i == 1 ? HUGE_VAL : 0.3 * i);
    backend.run(kernels::ActJob<Real>{task, static_cast<const Real*>(actions.data())});
    engine.step(2, /*with_control=*/false);
    const kernels::TaskStages all{.terminations = true,
                                  .rewards = true,
                                  .reset = true,
                                  .commands = true,
                                  .observations = true,
                                  .after_action = true};
    backend.run(kernels::TaskJob<Real>{task, all, done, engine.reset_job(done)});
  }
  set(engine.arrays().q, 0, 0, 0.01);
  backend.run(kernels::TaskJob<Real>{task, {.renewal = true, .observations = true}});

  const auto words = static_cast<int>(State::Layout{.parts = engine.storage().parts()}.words());
  const Array saved = zeros(DataType::u32, {1, words});
  auto* rows = static_cast<std::uint32_t*>(saved.data());
  backend.run(kernels::CopyJob{engine.storage().places(), rows, words, true, 1, nullptr, nullptr, true});
  backend.run(kernels::CopyJob{engine.storage().places(), rows, words, false, 0, nullptr, nullptr, true});
  const Array targets = zeros(engine.real_type, {worlds, 2, engine.arrays().target.shape()[1]});
  const Array states = zeros(engine.real_type, {worlds, 2, engine.arrays().q.shape()[1]});
  engine.step(2, /*with_control=*/false, 0, 0,
              {static_cast<const Real*>(targets.data()), 2, 1, static_cast<Real*>(engine.arrays().target.data()), 1,
               static_cast<Real*>(states.data())});

  std::vector<Values> seen;
  for (const Array& array : {states, arrays.observations[0], arrays.final_observations[0], arrays.reward_terms,
                             arrays.last_returns, arrays.commands, arrays.last_episode_steps, arrays.terrain_level}) {
    seen.push_back(array.values());
  }
  return seen;
}

Config each_task() {
  const std::string name = GENERATE("walk", "walk_rough", "lift", "track", "turn_cube");
  UNSCOPED_INFO(name);
  std::vector<std::string> overrides{
      "task.episode=0.06", "task.observations.policy.history=2",
      name == "turn_cube" ? "parameters=[objects.cube.friction]" : "parameters=[ground.friction]"};
  if (name == "walk") overrides.emplace_back("task.pushes.every=0.02");
  if (name == "walk_rough") overrides.emplace_back("terrain.tile_size=3");
  return load_ours(name, overrides);
}

void check_against_one_lane(const Config& config, std::unique_ptr<backend::Backend<double>> backend) {
  const std::vector<Values> expected =
      exercise_task(config, backend::make_cpu_backend<double>(
                                1, backend->has_limb_mapping() ? backend::Mapping::fastest : backend::Mapping::teams));
  const std::vector<Values> actual = exercise_task(config, std::move(backend));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    CHECK(relative_difference(actual[i], expected[i]) <= 1e-9);
  }
}

}  // namespace

TEST_CASE("a team of threads does a task as one lane does", "[threaded]") {
  check_against_one_lane(each_task(), make_threaded_backend());
}

TEST_CASE("a team on the GPU does a task as one lane does", "[kernels]") {
  if (!gpu_expected()) return;
  check_against_one_lane(each_task(), backend::make_cuda_backend<double>(0));
}

}  // namespace droves::test
