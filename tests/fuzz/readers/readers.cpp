#include "fuzz/readers/readers.hpp"

#include <cstring>

#include "base/hash.hpp"
#include "droves/appearance.hpp"
#include "policy/policy.hpp"
#include "scene/scene.hpp"
#include "study/run.hpp"

namespace droves::test {
namespace {

namespace fs = std::filesystem;

const Options two_worlds{.worlds = 2, .device = "cpu", .threads = 1};

/// A valid config may ask for hours of work, which is no hang.
bool is_quick(const scene::Scene& scene) {
  std::size_t parts = 0;
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Link& link : tree.links) parts += 1 + link.shapes.size();
  }
  std::int64_t readings = 0;
  for (const scene::Sensor& sensor : scene.sensors) readings += sensor.width();
  const bool short_actions = !scene.task || scene.task->settings.steps_per_action <= 16;
  return parts <= 200 && scene.iterations <= 100 && readings <= 10'000 && short_actions;
}

void use(const Config& config) {
  const scene::Scene& scene = config.scene();
  if (!is_quick(scene)) return;
  Simulator simulator(config, two_worlds);
  if (scene.control.acts()) {
    simulator.step(2);  // a controller has a reader of its own
  } else {
    simulator.step_with_control(2);
  }
  simulator.contact_forces();
  if (config.steps() <= 8 && !scene.control.acts()) study::make_batch(config, two_worlds, 2, {}).run(0, 2, {});
  if (!scene.task || scene.task->actions.empty() || scene.task->groups.empty() || !scene.task->customs.empty()) return;
  Env env(config, two_worlds);
  env.step(Array::zeros(DataType::f32, {2, env.action_size()}, {}));
}

Config config_of(const std::string& text) { return Config::from_file(playground().write("configs/input.yaml", text)); }

/// For bytes that have several uses. Throws if none of them accepts it.
void use_any(const std::vector<std::string>& configs) {
  std::size_t refusals = 0;
  for (const std::string& config : configs) {
    try {
      use(config_of(config));
    } catch (const InputError&) {
      if (++refusals == configs.size()) throw;
    }
  }
}

void read_urdf(const std::string& bytes) {
  playground().write("models/input.urdf", bytes);
  const Config config = config_of("{ground: true, robots: [{urdf: ../models/input.urdf, self_collision: true}]}");
  use(config);
  static_cast<void>(Appearance(config).visual_meshes(0));
}

void read_model(const std::string& bytes) {
  playground().write("models/input.model", bytes);
  const Config config = config_of("{meshes: hull, robots: [{mjcf: ../models/input.model, without: fluids}]}");
  use(config);
  static_cast<void>(Appearance(config).visual_meshes(0));
}

void read_config(const std::string& bytes) {
  // As a run loads it, which also writes the resolved config. That must load too.
  const study::Loaded loaded = study::load({.file = playground().write("configs/input.yaml", bytes)}, {});
  if (const std::string cause = refusal([&] { Config::from_text(loaded.inputs.config, loaded.inputs.folder); });
      cause != "no error") {
    throw std::logic_error("the resolved config does not load: " + cause + '\n' + loaded.inputs.config);
  }
  use(loaded.config);
}

void read_csv(const std::string& bytes) {
  playground().write("configs/input.csv", bytes);
  const std::string scene =
      "duration: 0.02\nground:\nrobots: [{name: bot, urdf: ../models/cart_pole.urdf, joints: {'*': {kp: 9}}}]\n";
  use_any({scene + "samples: input.csv", scene + "control: {type: trajectory, file: input.csv}",
           scene + "terrain: {heights: input.csv}"});
}

/// Tries the bytes under each extension, in the place of FILE.
void read_as_any(const std::string& bytes, const std::vector<std::string>& names, const std::string& config) {
  std::vector<std::string> configs;
  for (const std::string& name : names) {
    playground().write("configs/" + name, bytes);
    configs.push_back(std::string(config).replace(config.find("FILE"), std::strlen("FILE"), name));
  }
  use_any(configs);
}

void read_mesh(const std::string& bytes) {
  read_as_any(bytes, {"input.stl", "input.obj"},
              "{ground: true, objects: [{name: a, mesh: &m FILE, meshes: hull}, {name: b, mesh: *m, fixed: true}]}");
}

void read_heights(const std::string& bytes) {
  read_as_any(bytes, {"input.png", "input.pgm", "input.npy"},
              "{terrain: {heights: FILE}, objects: [{name: a, box: [0.2, 0.2, 0.2]}]}");
}

void read_onnx(const std::string& bytes) {
  policy::Policy policy(playground().write("input.onnx", bytes), "", {.device = "cpu", .threads = 1});
  policy.act(Array::zeros(DataType::f32, {2, policy.observation_size()}, {}),
             Array::zeros(DataType::f32, {2, policy.memory_size()}, {}), 0,
             Array::zeros(DataType::f32, {2, policy.action_size()}, {}));
}

std::string with_hash(std::string bytes, const Hash& hash) {
  const std::uint64_t value = hash.value();
  return bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void go_on_from(const std::string& file, Env& env) {
  env.simulator().restore(State::read(playground().write("input.state", file)));
  env.simulator().contact_forces();
  env.step(Array::zeros(env.simulator().q().type(), {env.simulator().worlds(), env.action_size()}, {}));
}

/// The input lacks the checksum, behind which nothing would be tried.
void read_state(const std::string& bytes) { go_on_from(with_hash(bytes, Hash().add(bytes)), saved_env()); }

/// The same for format 1, whose checksum takes the header and the rows apart. It is right for the sample's header.
void read_old_state(const std::string& bytes) {
  static Env env(Config::from_file(source_folder() / "tests/python/format_1/study.yaml"),
                 {.worlds = 2, .device = "cpu", .precision = Precision::f64, .threads = 1});
  constexpr std::size_t header = 951;
  const std::size_t cut = std::min(header, bytes.size());
  go_on_from(with_hash(bytes, Hash().add(bytes.substr(0, cut)).add(bytes.substr(cut))), env);
}

/// The input is `run.json`, a null, and a chunk without its checksum.
void read_results(const std::string& bytes) {
  const std::size_t end = std::min(bytes.find('\0'), bytes.size());
  fs::remove_all(playground().path() / "run");
  const fs::path file = playground().write("run/run.json", bytes.substr(0, end));
  const std::string run = std::to_string(Hash().add(study::manifest_text(study::read_manifest(file))).value());
  const std::string chunk = bytes.substr(std::min(end + 1, bytes.size()));
  playground().write("run/chunks/0+8.chunk", with_hash(chunk, Hash().add(run).add("0+8.chunk").add(chunk)));
  study::merge({.shards = {file.parent_path()}, .folder = file.parent_path(), .threads = 1}, {});
}

}  // namespace

const std::vector<Reader>& readers() {
  static const std::vector<Reader> all{{"urdf", read_urdf, urdf_samples},
                                       {"model", read_model, model_samples},
                                       {"config", read_config, config_samples},
                                       {"csv", read_csv, csv_samples},
                                       {"mesh", read_mesh, mesh_samples},
                                       {"heights", read_heights, heights_samples},
                                       {"onnx", read_onnx, onnx_samples},
                                       {"state", read_state, state_samples},
                                       {"old_state", read_old_state, old_state_samples},
                                       {"results", read_results, results_samples}};
  return all;
}

bool accepts(const Reader& reader, const std::string& bytes) {
  try {
    reader.read(bytes);
  } catch (const InputError&) {
    return false;
  }
  return true;
}

}  // namespace droves::test
