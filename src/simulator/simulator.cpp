#include "droves/simulator.hpp"

#include <limits>

#include "backend/array_checks.hpp"
#include "backend/choose_device.hpp"
#include "base/names.hpp"
#include "simulator/parts.hpp"

namespace droves {
namespace {

BatchSettings batch_settings(const scene::Scene& scene, const Options& options) {
  constexpr std::int64_t world_indices = std::int64_t{1} << 32U;
  constexpr int most_threads = 4096;
  const std::int64_t worlds = options.worlds.value_or(scene.worlds);
  if (worlds < 1) throw InputError("worlds is " + std::to_string(worlds) + ", expected at least 1");
  if (options.threads < 0 || options.threads > most_threads) {
    throw InputError("threads is " + std::to_string(options.threads) + ", expected 0 (automatic) to " +
                     std::to_string(most_threads));
  }
  if (options.first_world < 0 || (options.first_world > 0 && worlds > world_indices - options.first_world)) {
    throw InputError("first_world is " + std::to_string(options.first_world) +
                     ", but the indices of all worlds must be from 0 to 2^32 - 1");
  }
  return {.worlds = worlds,
          .seed = options.seed.value_or(scene.seed),
          .first_world = static_cast<std::uint32_t>(options.first_world),
          .worlds_origin = options.worlds ? scene.file : scene.worlds_origin};
}

template <class Real>
AnyEngine make_engine(const scene::Scene& scene, const BatchSettings& settings, const Options& options) {
  const Device device = choose_device(options.device);
  return Engine<Real>(scene, settings,
                      device.kind == Device::Kind::cpu ? backend::make_cpu_backend<Real>(options.threads)
                                                       : backend::make_cuda_backend<Real>(device.index));
}

void step_engine(AnyEngine& engine, int steps, bool with_control, StepsAround around) {
  if (steps < 0) throw InputError("the number of steps is " + std::to_string(steps) + ", expected 0 or more");
  if (around.before < 0 || around.after < 0 ||
      std::int64_t{steps} + around.before + around.after > std::numeric_limits<int>::max()) {
    throw InputError("the steps before and after must be 0 or more, and all together below 2^31");
  }
  if (steps > 0) std::visit([&](auto& typed) { typed.step(steps, with_control, around.before, around.after); }, engine);
}

int parameter_index(std::string_view name, const std::vector<std::string>& names) {
  if (!names.empty()) return index_of(name, names, "parameter");
  throw InputError("there is no parameter \"" + std::string(name) +
                   "\"; list those to be written in the config, as in parameters: {mass: robots.*.links.*.mass}");
}

}  // namespace

Simulator::Simulator(const Config& config, const Options& options) {
  const scene::Scene& scene = config.scene();
  const BatchSettings settings = batch_settings(scene, options);
  const auto make = options.precision == Precision::f32 ? make_engine<float> : make_engine<double>;
  parts_ = std::make_unique<Parts>(Parts{config, settings, make(scene, settings, options),
                                         model::Names::of_links(scene), model::Names::of_joints(scene)});

  const std::vector<model::TreeStart> starts = model::number_trees(scene);
  for (std::size_t t = 0; t < scene.trees.size(); ++t) {
    const scene::Tree& tree = scene.trees[t];
    const model::TreeStart& start = starts[t];
    if (tree.floating) parts_->free_bodies.push_back({tree.name, start.q, start.v});
    for (int j = 0; j < std::ssize(tree.joints); ++j) {
      const scene::Joint& joint = tree.joints[j];
      parts_->joint_infos.push_back({joint_names()[start.joint + j], start.joint_q + j, start.joint_v + j,
                                     start.joint + j, joint.lower, joint.upper, joint.effort, joint.velocity_limit});
    }
  }
  for (const scene::Draw& draw : scene.draws) parts_->sample_names.push_back(draw.name);
  parts_->threads = options.threads;
  parts_->sensor_names = names_of(scene.sensors);
  parts_->parameter_names = names_of(scene.parameters);
}

Simulator::Simulator(const std::filesystem::path& config_file, const Options& options)
    : Simulator(Config::from_file(config_file), options) {}

Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

const Config& Simulator::config() const { return parts_->config; }
std::int64_t Simulator::worlds() const { return parts_->settings.worlds; }
std::uint64_t Simulator::seed() const { return parts_->settings.seed; }
Device Simulator::device() const { return parts_->arrays().q.device(); }

Precision Simulator::precision() const {
  return std::holds_alternative<Engine<float>>(parts_->engine) ? Precision::f32 : Precision::f64;
}

std::string Simulator::device_name() const {
  return std::visit([](const auto& typed) { return typed.backend().name(); }, parts_->engine);
}

std::size_t Simulator::bytes_per_world() const {
  const auto turn = parts_->take_turn();
  return std::visit([](const auto& typed) { return typed.bytes_per_world(); }, parts_->engine);
}

const std::vector<std::string>& Simulator::joint_names() const { return parts_->joints.listed(); }
const std::vector<std::string>& Simulator::link_names() const { return parts_->links.listed(); }
const std::vector<FreeBodyInfo>& Simulator::free_bodies() const { return parts_->free_bodies; }
const std::vector<std::string>& Simulator::sample_names() const { return parts_->sample_names; }
JointInfo Simulator::joint(std::string_view name) const { return parts_->joint_infos[parts_->joints.find(name)]; }
int Simulator::link_index(std::string_view name) const { return parts_->links.find(name); }

Array Simulator::q() const { return parts_->arrays().q; }
Array Simulator::v() const { return parts_->arrays().v; }
Array Simulator::target() const { return parts_->arrays().target; }
Array Simulator::force() const { return parts_->arrays().force; }
Array Simulator::velocity_target() const { return parts_->arrays().velocity_target; }
Array Simulator::residual() const { return parts_->arrays().residual; }
Array Simulator::unsettled_steps() const { return parts_->arrays().unsettled_steps; }
Array Simulator::status() const { return parts_->arrays().status; }
Array Simulator::samples() const { return parts_->arrays().samples; }

Array Simulator::external_force() {
  const auto turn = parts_->take_turn();
  return std::visit([](auto& typed) { return typed.external_force(); }, parts_->engine);
}

const std::vector<std::string>& Simulator::sensor_names() const { return parts_->sensor_names; }

Array Simulator::sensor(std::string_view name) const {
  const int index = index_of(name, sensor_names(), "sensor");
  return std::visit([&](const auto& typed) { return typed.reading(index); }, parts_->engine);
}

const CameraArrays& Simulator::Parts::camera(std::string_view name) const {
  const int index = index_of(name, sensor_names, "sensor");
  const CameraArrays* found = std::visit([&](const auto& typed) { return typed.cameras().arrays_of(index); }, engine);
  if (found == nullptr) throw InputError("the sensor \"" + std::string(name) + "\" is not a camera");
  return *found;
}

std::vector<std::string> Simulator::camera_names() const {
  const auto turn = parts_->take_turn();
  std::vector<std::string> names;
  for (const scene::Sensor& sensor : config().scene().sensors) {
    if (sensor.is_camera()) names.push_back(sensor.name);
  }
  return names;
}

Array Simulator::intrinsics(std::string_view camera) const { return parts_->camera(camera).intrinsics; }
Array Simulator::camera_pose(std::string_view camera) const { return parts_->camera(camera).poses; }

void Simulator::render() {
  const auto turn = parts_->take_turn();
  std::visit([](auto& typed) { typed.render(); }, parts_->engine);
}

const std::vector<std::string>& Simulator::parameter_names() const { return parts_->parameter_names; }

Array Simulator::parameter(std::string_view name) const {
  return parts_->arrays().parameters[parameter_index(name, parameter_names())];
}

std::vector<std::string> Simulator::parameter_columns(std::string_view name) const {
  const auto turn = parts_->take_turn();
  std::vector<std::string> columns;
  for (const auto& column : config().scene().parameters[parameter_index(name, parameter_names())].columns) {
    columns.push_back(sample_names()[column.draw]);
  }
  return columns;
}

void Simulator::step(int steps, StepsAround around) {
  const auto turn = parts_->take_turn();
  step_engine(parts_->engine, steps, /*with_control=*/false, around);
}

void Simulator::step_with_control(int steps, StepsAround around) {
  const auto turn = parts_->take_turn();
  if (steps > 0 && config().scene().control.type >= scene::Control::Type::trajectory)
    return parts_->step_with_loop(*this, steps);
  step_engine(parts_->engine, steps, /*with_control=*/true, around);
}

void Simulator::reset() {
  const auto turn = parts_->take_turn();
  std::visit([](auto& typed) { typed.reset(nullptr); }, parts_->engine);
  parts_->note_reset(nullptr);
}

const std::uint8_t* Simulator::Parts::chosen(const Array& given) {
  const Device device = arrays().q.device();
  expect_array(given, "the mask", DataType::u8, {settings.worlds}, given.device() == Device{} ? Device{} : device);
  if (given.device() == device) return static_cast<const std::uint8_t*>(given.data());
  if (!mask) mask = Array::zeros(DataType::u8, {settings.worlds}, device);
  mask->copy_from(given);
  return static_cast<const std::uint8_t*>(mask->data());
}

void Simulator::reset(const Array& mask) {
  const auto turn = parts_->take_turn();
  const std::uint8_t* chosen = parts_->chosen(mask);
  std::visit([&](auto& typed) { typed.reset(chosen); }, parts_->engine);
  parts_->note_reset(chosen);
}

void Simulator::reseed(std::uint64_t seed) {
  const auto turn = parts_->take_turn();
  parts_->before_reseed({});
  std::visit([&](auto& typed) { typed.reseed(seed); }, parts_->engine);
  parts_->settings.seed = seed;
  parts_->note_reset(nullptr);
}

void Simulator::reseed(std::span<const std::optional<std::uint64_t>> seeds) {
  const auto turn = parts_->take_turn();
  if (std::ssize(seeds) != worlds())
    throw InputError("there are " + std::to_string(seeds.size()) + " seeds, expected one for each of " +
                     std::to_string(worlds()) + " worlds");
  const Array mask = Array::zeros(DataType::u8, {worlds()}, {});
  const std::span flags(static_cast<std::uint8_t*>(mask.data()), seeds.size());
  std::ranges::transform(seeds, flags.begin(), [](const auto& seed) { return seed.has_value(); });
  parts_->before_reseed(flags);
  std::visit([&](auto& typed) { typed.rewind_episodes(seeds); }, parts_->engine);
  reset(mask);
}

void Simulator::rollout(const Array& actions, const Rollout& how) {
  const auto turn = parts_->take_turn();
  const std::int64_t joints = std::ssize(joint_names());
  if (actions.shape().size() != 3) {
    throw InputError("actions is " + describe_array(actions.type(), actions.shape()) + ", expected (" +
                     std::to_string(worlds()) + ", actions, " + std::to_string(joints) + ")");
  }
  const std::int64_t count = actions.shape()[1];
  if (how.steps_per_action < 1 || count > std::numeric_limits<int>::max() / how.steps_per_action) {
    throw InputError("steps_per_action is " + std::to_string(how.steps_per_action) +
                     ", expected at least 1, and fewer than 2^31 steps in all");
  }
  const Array placed = parts_->argument(actions, "actions", {count, joints});
  if (how.q) expect_array(*how.q, "q", placed.type(), {worlds(), count, q().shape()[1]}, device());
  if (how.v) expect_array(*how.v, "v", placed.type(), {worlds(), count, parts_->nv()}, device());
  if (count == 0) return;
  const bool forces = how.command == Rollout::Command::force;
  const Array command = forces ? force() : how.command == Rollout::Command::target ? target() : velocity_target();
  std::visit(
      [&]<class Real>(Engine<Real>& typed) {
        typed.step(static_cast<int>(count) * how.steps_per_action, /*with_control=*/false, 0, 0,
                   {.actions = reals<Real>(placed),
                    .count = static_cast<int>(count),
                    .steps_per_action = how.steps_per_action,
                    .command = reals<Real>(command),
                    .bound = forces ? kernels::strongest<Real> : kernels::farthest<Real>,
                    .q = how.q ? reals<Real>(*how.q) : nullptr,
                    .v = how.v ? reals<Real>(*how.v) : nullptr});
      },
      parts_->engine);
}

void Simulator::synchronize() const {
  std::visit([](const auto& typed) { typed.backend().synchronize(); }, parts_->engine);
}

std::string precision_name(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

Precision parse_precision(const std::string& name) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    if (name == precision_name(precision)) return precision;
  }
  throw InputError("precision is \"" + name + "\", expected f32 or f64");
}

std::string version() { return DROVES_VERSION; }

}  // namespace droves
