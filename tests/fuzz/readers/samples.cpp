#include <algorithm>

#include "base/file.hpp"
#include "fuzz/readers/readers.hpp"
#include "study/run.hpp"

namespace droves::test {
namespace {

using namespace std::string_literals;

constexpr const char* busy_env = R"(
ground:
robots: [{name: bot, urdf: ../models/cart_pole.urdf, delay: 0.01, joints: {"*": {kp: 9}}}]
objects: [{name: part, position: [0.3, 0, 0.02], variants: [{sphere: 0.02}, {mesh: ../models/meshes/gem.obj}]}]
sensors: [{type: contact_force, links: part, delay: 0.01}]
randomize: {robots.bot.delay: {uniform: [0, 0.02]}, objects.part.mass: {uniform: [1, 2]}, gravity.z: {normal: [-9, 1]}}
task:
  actions: {position: }
  commands: {velocity: {x: [0, 1], every: 1}}
  observations: {policy: {history: 2, terms: {joint_torque: , contact_force: {links: part}}}}
)";

constexpr const char* small_study = R"(
worlds: 16
duration: 0.05
sampling: {method: sobol, replicates: 2}
ground:
objects: [{name: ball, sphere: 0.1, position: [0, 0, 0.1]}]
randomize: {objects.ball.velocity.x: {uniform: [0, 2]}, ground.friction: {choice: [0.1, 1]}}
metrics: {far: {max: position, parts: x}, when: {first_time: position, parts: x, above: 0.03}}
failure: {gone: {of: position, parts: x, above: 0.05}}
record: {worlds: [1], every: 5}
)";

/// The files of a folder of the checkout that have this extension, in order.
std::vector<std::string> files_in(const std::string& folder, const std::string& extension) {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::vector<std::string> files(paths.size());
  std::ranges::transform(paths, files.begin(), [](const auto& path) { return read_file(path, {}); });
  return files;
}

std::vector<std::string> own_samples(const std::vector<std::string>& extensions) {
  std::vector<std::string> all;
  for (const std::string& extension : extensions) {
    std::ranges::move(files_in("tests/fuzz/samples", extension), std::back_inserter(all));
  }
  return all;
}

}  // namespace

Folder& playground() {
  static Folder folder;
  static const bool is_filled = [] {
    constexpr auto recursive = std::filesystem::copy_options::recursive;
    std::filesystem::copy(source_folder() / "models", folder.path() / "models", recursive);
    std::filesystem::copy(source_folder() / "tests/fuzz/samples", folder.path() / "configs", recursive);
    return true;
  }();
  static_cast<void>(is_filled);
  return folder;
}

Env& saved_env() {
  static Env env(Config::from_text(busy_env, playground().path() / "configs"),
                 {.worlds = 2, .device = "cpu", .threads = 1});
  return env;
}

std::vector<std::string> urdf_samples() {
  std::vector<std::string> all = own_samples({".urdf"});
  std::ranges::move(files_in("models", ".urdf"), std::back_inserter(all));
  return all;
}

std::vector<std::string> model_samples() { return own_samples({".model"}); }

std::vector<std::string> config_samples() {
  std::vector<std::string> all = own_samples({".yaml"});
  all.insert(all.end(), {busy_env, small_study});
  return all;
}

std::vector<std::string> csv_samples() { return own_samples({".csv"}); }

std::vector<std::string> mesh_samples() { return own_samples({".stl", ".obj"}); }

std::vector<std::string> heights_samples() { return own_samples({".png", ".pgm", ".npy"}); }

std::vector<std::string> onnx_samples() { return own_samples({".onnx"}); }

std::vector<std::string> state_samples() {
  Simulator& simulator = saved_env().simulator();
  simulator.reseed(0);
  simulator.step(20);
  std::vector<std::string> all;
  for (const std::int64_t world : {0, 1}) {
    const std::filesystem::path file = playground().path() / "sample.state";
    simulator.save(std::span(&world, 1)).write(file);
    all.push_back(read_file(file, {}));
    all.back().resize(all.back().size() - sizeof(std::uint64_t));
  }
  return all;
}

std::vector<std::string> old_state_samples() {
  std::string bytes = read_file(source_folder() / "tests/python/format_1/env.state", {});
  bytes.resize(bytes.size() - sizeof(std::uint64_t));
  return {bytes};
}

/// The first of two shards, made out to be a whole run.
std::vector<std::string> results_samples() {
  const std::filesystem::path folder = playground().path() / "shard";
  study::run({.source = {.text = small_study},
              .options = {.device = "cpu", .threads = 1},
              .folder = folder,
              .if_used = study::IfUsed::overwrite,
              .shard = study::Shard{0, 2}},
             {});
  study::Manifest manifest = study::read_manifest(folder / "run.json");
  manifest.worlds = 8;
  std::string chunk = read_file(folder / "chunks/0+8.chunk", {});
  chunk.resize(chunk.size() - sizeof(std::uint64_t));
  return {study::manifest_text(manifest) + "\0"s + chunk};
}

}  // namespace droves::test
