#include "simulator/study_batch.hpp"

#include <bit>
#include <map>

#include "droves/env.hpp"
#include "simulator/control_loop.hpp"
#include "step/helpers.hpp"
#include "step/threaded_backend.hpp"

namespace droves::test {
namespace {

/// Semi-implicit Euler falls so far in n steps.
double fall(int n) { return g * h * h * n * (n + 1) / 2; }

/// Action i is 0.3 sin(observation i + time), and not a number in one world from 0.1 s on.
struct Waver : Controller {
  std::int64_t broken_world;
  std::int64_t first = 0;

  explicit Waver(std::int64_t broken) : broken_world(broken) {}
  void reset(std::int64_t first_world, std::int64_t /*worlds*/) override { first = first_world; }
  void act(const Array& observations, double time, const Array& actions) override {
    Values all;
    for (int world = 0; world < actions.shape()[0]; ++world) {
      const Values seen = row(observations, world);
      const bool is_broken = first + world == broken_world && time > 0.09;
      for (int i = 0; i < actions.shape()[1]; ++i) all.push_back(is_broken ? NAN : 0.3 * std::sin(seen[i] + time));
    }
    actions.assign(all);
  }
};

StudyBatchSettings waving(std::int64_t broken_world = -1, bool record_everything = false) {
  return {{[=](const ControllerSetting& /*setting*/) { return std::make_unique<Waver>(broken_world); }},
          record_everything};
}

struct Results : Rows {
  std::map<std::string, Values> named;
  std::vector<std::string> recorded_names;

  Results(const Config& config, const Options& options, const StudyBatchSettings& settings = waving()) {
    StudyBatch batch(config, options, settings);
    static_cast<Rows&>(*this) = batch.run(0, config.worlds(), {});
    for (std::size_t c = 0; c < columns.size(); ++c) named[batch.columns()[c].name] = columns[c];
    recorded_names = batch.trajectory_names();
  }
  explicit Results(const std::string& yaml, const std::string& device = "cpu")
      : Results(load(yaml), {.device = device, .precision = Precision::f64}) {}

  double operator()(const std::string& name, int world = 0) const { return named.at(name).at(world); }
  [[nodiscard]] Values recorded(const std::string& name, int slot = 0) const {
    const Values& all = trajectories.at(slot).values;
    Values series;
    const std::size_t column = std::ranges::find(recorded_names, name) - recorded_names.begin();
    REQUIRE(column < recorded_names.size());
    for (std::size_t i = column; i < all.size(); i += recorded_names.size()) series.push_back(all[i]);
    return series;
  }
};

bool near(double actual, double expected) { return std::abs(actual - expected) < 1e-9; }

/// All that is known of a world, with NaN equal to itself.
std::vector<std::uint64_t> bits_of(const Rows& rows, std::int64_t world) {
  const std::int64_t i = world - rows.first_world;
  std::vector<std::uint64_t> bits{rows.hashes.at(i), rows.status.at(i)};
  for (const Values& column : rows.columns) bits.push_back(std::bit_cast<std::uint64_t>(column[i]));
  return bits;
}

const std::string ball =
    "duration: 0.5\nobjects: [{name: ball, sphere: 0.1, position: [0, 0, 2], velocity: [3, -4, 0]}]\n";

/// Has all that a run keeps for a world: delays, sensors, pushes, commands, history, conditions and a record.
Config busy_study(std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(),
                   {"worlds=11", "duration=0.31", "sampling=sobol", "task.pushes.every=0.04", "early_stop=true",
                    "randomize.\"task.pushes.scale\"={uniform: [0, 4]}", "task.observations.policy.history=2",
                    "measure_every=3", "record={worlds: [1, 7], every: 5}",
                    "sensors=[{name: feet, type: contact_force, links: '*_foot', noise: 1, delay: 0.01}]",
                    "metrics={torque: {max: joint_torque}, load: {mean: sensor, sensor: feet, over: sum}}",
                    "failure={fast: {of: linear_velocity, parts: level_length, above: 2}}"});
  return load_ours("falls", overrides);
}

template <class Real>
Rows by_hand(const Config& config, std::unique_ptr<backend::Backend<Real>> backend) {
  const scene::Scene& scene = config.scene();
  Engine<Real> engine(scene, {.worlds = 3}, std::move(backend));
  ControlLoop<Real> loop(config, lay_out_record(scene, /*everything=*/false), engine, waving().plugins, 1);
  StudyBank<Real>& bank = loop.bank();
  bank.begin(0, 3, 0);
  loop.begin();
  loop.advance(config.steps());
  return bank.rows();
}

void check_study_against_one_lane(std::unique_ptr<backend::Backend<double>> backend) {
  const Config config = busy_study({"duration=0.08", "failure.fast.above=0.6"});
  const Rows expected =
      by_hand(config, backend::make_cpu_backend<double>(
                          1, backend->has_limb_mapping() ? backend::Mapping::fastest : backend::Mapping::teams));
  const Rows actual = by_hand(config, std::move(backend));
  for (std::size_t c = 0; c < expected.columns.size(); ++c)
    CHECK(relative_difference(actual.columns[c], expected.columns[c]) <= 1e-9);
  CHECK(relative_difference(actual.trajectories.at(0).values, expected.trajectories.at(0).values) <= 1e-9);
}

}  // namespace

TEST_CASE("the metrics of a thrown ball are those of the closed form") {
  ON_EACH_DEVICE(device);
  const Results results(ball + R"(
metrics:
  end: {final: position}
  lowest: {min: height}
  highest: {max: height}
  highest_later: {max: height, after: 0.1}
  speed: {mean: linear_velocity, parts: z}
  later_speed: {mean: linear_velocity, parts: z, after: 0.25}
  way: {integral: linear_velocity, parts: z, absolute: true}
  halfway: {first_time: height, below: 1}
  never: {first_time: height, above: 3}
  off: {final: position, parts: [x, y], target: [1.5, 1], over: norm}
  least: {final: position, over: min}
  most: {final: position, over: max}
  average: {final: position, parts: [x, y], over: mean})",
                        device);
  const std::map<std::string, double> expected{{"end.x", 1.5},
                                               {"end.y", -2},
                                               {"end.z", 2 - fall(100)},
                                               {"lowest", 2 - fall(100)},
                                               {"highest", 2},
                                               {"highest_later", 2 - fall(20)},
                                               {"speed", -fall(100) / 0.5},
                                               {"later_speed", (fall(50) - fall(100)) / 0.25},
                                               {"way", fall(100)},
                                               {"halfway", 90 * h},
                                               {"off", 3},
                                               {"least", -2},
                                               {"most", 1.5},
                                               {"average", -0.25}};
  for (const auto& [name, value] : expected) {
    CAPTURE(name, results(name));
    CHECK(near(results(name), value));
  }
  CHECK((fall(89) < 1 && fall(90) > 1 && std::isnan(results("never"))));
}

TEST_CASE("the first condition to hold settles the outcome, whether or not the world stops") {
  const std::string study = ball + R"(
randomize: {objects.ball.velocity.z: {grid: [-4, 0, 4]}, objects.ball.velocity.x: {grid: [1, 5]}}
failure: {low: {type: height, below: 1}, never: {type: height, above: 9}}
success: {far: {of: position, parts: x, above: 1.99}, level: {type: height, within: [0, 2]}}
metrics: {end: {final: position, parts: x}}
record: {worlds: 4, every: 30}
)";
  const Results whole(study);
  const Results stopped(study + "early_stop: true");
  CHECK(whole.named.at("failed") == Values{1, 1, 1, 1, 0, 1});
  CHECK(whole.named.at("succeeded") == Values{0, 0, 0, 0, 1, 0});
  CHECK(whole.named.at("failure.low") == Values{1, 1, 0, 1, 0, 0});
  CHECK((near(whole("outcome_time", 1), 0.45) && near(whole("outcome_time", 4), 0.4) &&
         near(whole("outcome_time", 5), 0.5)));
  for (const char* name : {"failed", "succeeded", "failure.low", "failure.never", "outcome_time"}) {
    CHECK(stopped.named.at(name) == whole.named.at(name));
  }
  CHECK((near(whole("end", 4), 2.5) && near(stopped("end", 4), 2) && near(stopped("ball.position.x", 4), 2)));
  CHECK(stopped.status == std::vector<std::uint32_t>(6, 0));
  CHECK(relative_difference(whole.recorded("time"), {0, 0.15, 0.3, 0.45, 0.5}) < 1e-12);
  CHECK(relative_difference(stopped.recorded("time"), {0, 0.15, 0.3, 0.4}) < 1e-12);
  CHECK(relative_difference(stopped.recorded("ball.position.x"), {0, 0.75, 1.5, 2}) < 1e-12);
}

TEST_CASE("a condition can count from a time on, or at the end only") {
  const Results results(ball + R"(
measure_every: 7
failure: {high: {type: height, above: 1.9, after: 0.2}}
success: {down: {type: height, below: 1.5, when: end}})");
  CHECK((results("succeeded") == 1 && near(results("outcome_time"), 0.5)));
}

TEST_CASE("time passes with or without actions, and a last short action has its own acceleration") {
  const std::string task = GENERATE(as<std::string>{}, "", "task: {every: 4}\n");
  const Results results(task + R"(
duration: 0.41
objects: [{name: ball, sphere: 0.1}]
metrics: {end: {final: time}}
success: {lasted: {of: time, above: 0.405}})");
  CHECK((near(results("end"), 0.41) && results("succeeded") == 1));

  const auto acceleration = [](const std::string& duration) {
    const Config config =
        load_ours("arm", {"duration=" + duration, "control={type: hold}", "task={every: 4}", "randomize={}",
                          "robots.*.joints.*={kp: 0, kd: 0}", "robots.*.gravity_compensation=0",
                          "metrics={a: {final: joint_acceleration, over: norm}}"});
    return Results(config, {.device = "cpu"})("a");
  };
  CHECK(std::abs(acceleration("0.025") / acceleration("0.02") - 1) < 0.1);
}

TEST_CASE("contacts count from the first step on") {
  const Results results(R"(
ground: {}
objects: [{name: ball, sphere: 0.1, mass: 2, position: [0, 0, 0.1]}]
metrics: {least: {min: contact_force, links: ball, parts: z}, impulse: {integral: contact_force, links: ball, parts: z}}
failure: {lost: {of: contact, links: ball, below: 0.5}})");
  CHECK((results("failed") == 0 && near(results("least"), 2 * g) && near(results("impulse"), 2 * g)));
}

TEST_CASE("numbers that come from one draw are one parameter") {
  const Config config =
      load_ours("falls", {"randomize.task.pushes.scale=null", "randomize.ground.friction.log_uniform=[1, 2]",
                          "randomize.robots.dog.joints.*calf*.kp={grid: [20, 30]}"});
  std::map<ResultColumn::Role, std::vector<std::string>> names;
  for (const ResultColumn& column : result_columns(config)) names[column.role].push_back(column.name);
  std::vector<std::string>& parameters = names[ResultColumn::Role::parameter];
  std::erase_if(parameters, [](const std::string& name) { return name.starts_with("task.commands."); });
  CHECK((parameters.size() == 4 && std::ranges::count(parameters, "robots.dog.delay") == 1));
  CHECK(names[ResultColumn::Role::echo].size() == 3);
}

TEST_CASE("a trajectory sets the commands, between its rows and beyond its ends") {
  Folder folder;
  const std::string file = folder.write("moves.csv", "time,joint1,joint1.force\n0.01,1,4\n0.03,2,4\n").string();
  const std::string yaml =
      "duration: 0.04\ngravity: [0, 0, 0]\nrobots: [{urdf: robot.urdf, base: fixed}]\n"
      "record: {worlds: 0, signals: {joint_target: }}\ncontrol: {type: trajectory, file: " +
      file + "}";
  const auto follow = [&](const std::vector<std::string>& overrides) {
    return Results(load(yaml, Chain{}.urdf(), overrides), {.precision = Precision::f64});
  };
  // An instant shows the target of the step that led to it.
  CHECK(relative_difference(follow({}).recorded("joint_target"), {0, 1, 1, 1, 1.25, 1.5, 1.75, 2, 2}) < 1e-12);
  CHECK(follow({"control.interpolate=false"}).recorded("joint_target") == Values{0, 1, 1, 1, 1, 1, 1, 2, 2});
  CHECK(near(follow({}).named.at("joint1.position")[0], fall(8) / g * 4 / Chain{}.inertia()));
}

TEST_CASE("a row does not depend on the chunk, the threads, or what is recorded", "[kernels]") {
  ON_EACH_DEVICE(device);
  const Config config = busy_study();
  const Results whole(config, {.device = device}, waving(5));
  CHECK(whole.status[5] == status::bad_command);
  CHECK(std::ranges::count(whole.status, 0) == 10);
  CHECK((std::ranges::count(whole.named.at("failed"), 1) > 1 && std::ranges::count(whole.named.at("failed"), 0) > 1));

  StudyBatch chunked(config, {.worlds = 4, .device = device, .threads = 1}, waving(5));
  StudyBatch alone(config, {.worlds = 1, .device = device}, waving(5, /*record_everything=*/true));
  for (const int first : {8, 0, 4}) {
    const Rows rows = chunked.run(first, std::min(4, 11 - first), {});
    for (int world = first; world < first + rows.worlds(); ++world) {
      CAPTURE(world);
      CHECK(bits_of(rows, world) == bits_of(whole, world));
      CHECK(bits_of(alone.run(world, 1, {}), world) == bits_of(whole, world));
    }
    if (first == 4) CHECK(rows.trajectories.at(0).values == whole.trajectories.at(1).values);
  }
}

TEST_CASE("a controller in a run sees and does what it would in an Env") {
  const Config config = busy_study({"duration=0.2", "failure=false", "early_stop=false", "task.terminations=false"});
  Env env(config, {});
  const Array actions = Array::zeros(DataType::f32, {11, 12}, env.simulator().device());
  for (int i = 0; i < 10; ++i) {
    Waver(-1).act(env.observations("policy"), 4 * i * h, actions);
    env.step(actions);
  }
  const Results results(config, {});
  for (int world = 0; world < 11; ++world)
    CHECK(results("dog.position.y", world) == row(env.simulator().q(), world)[1]);
}

TEST_CASE("without a task, a controller sees the sensors with their delay, or else q and v") {
  struct Watcher : Controller {
    Values* seen = nullptr;
    void reset(std::int64_t /*first_world*/, std::int64_t /*worlds*/) override {}
    void act(const Array& observations, double /*time*/, const Array& /*actions*/) override {
      *seen = observations.values();
    }
  };
  Values seen;
  const auto watch = [&](const std::string& sensors) {
    const std::string yaml =
        "duration: 0.1\ngravity: [0, 0, 0]\ncontrol: {type: python, command: force}\n"
        "robots: [{urdf: robot.urdf, base: fixed, joints: {'*': {velocity: 2}}}]\n" +
        sensors;
    const auto make = [&](const ControllerSetting& /*setting*/) {
      auto watcher = std::make_unique<Watcher>();
      watcher->seen = &seen;
      return watcher;
    };
    StudyBatch(load(yaml, Chain{}.urdf()), {.precision = Precision::f64}, {make}).run(0, 1, {});
    return seen;
  };
  CHECK(relative_difference(watch(""), {0.16, 2}) < 1e-12);
  CHECK(relative_difference(watch("sensors: [{name: angle, type: joint_position, delay: 0.03}]"), {0.1}) < 1e-12);
}

TEST_CASE("a drawn scale multiplies the pushes") {
  const std::string pushed =
      "gravity: [0, 0, 0]\nduration: 0.1\nobjects: [{name: ball, sphere: 0.1}]\n"
      "task: {pushes: {every: 0.02, velocity: [1, 0, 0], scale: 2}}\n";
  const double plain = Results(pushed)("ball.velocity.x");
  CHECK(plain != 0);
  CHECK(near(Results(pushed + "randomize: {task.pushes.scale: {scale: {grid: [3]}}}")("ball.velocity.x"), 3 * plain));
}

TEST_CASE("columns cannot share a name") {
  CHECK(refusal([] { result_columns(load(ball + "metrics: {status: {min: height}}")); }).find("\"status\"") !=
        std::string::npos);
}

TEST_CASE("a team of threads does a study as one lane does", "[threaded]") {
  check_study_against_one_lane(make_threaded_backend());
}

TEST_CASE("a team on the GPU does a study as one lane does", "[kernels]") {
  if (gpu_expected()) check_study_against_one_lane(backend::make_cuda_backend<double>(0));
}

}  // namespace droves::test
