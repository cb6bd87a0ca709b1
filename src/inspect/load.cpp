#include "inspect/load.hpp"

#include <algorithm>
#include <functional>

#include "base/names.hpp"
#include "inspect/yaml_text.hpp"
#include "scene/scene.hpp"

namespace droves::inspection {
namespace {

using Loader = std::function<Loaded(const ModelOptions&)>;

std::string yaml_list(const Names& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "[" : ", ") + yaml_string(word);
  return text + "]";
}

/// The user never sees the config that stands in for a lone model, so messages must not point into it.
std::string without_stand_in(std::string message, const std::filesystem::path& model) {
  if (message.starts_with("<config>: ")) return message.replace(0, message.find(':'), model.string());
  if (message.starts_with("<config>")) message.erase(0, message.find(": ") + 2);
  const std::string entry = "robots[0] ";
  if (message.starts_with(entry)) message.replace(0, entry.size(), model.string() + ": the robot ");
  return message;
}

Loaded load_as_told(const std::filesystem::path& model, const ModelOptions& options, const Names& links) {
  std::string robot;
  for (const std::string& key : file_keys(model, yaml_string(model.string()), options, std::nullopt))
    robot += key + ", ";
  if (options.base) robot += "base: " + yaml_string(*options.base) + ", ";
  if (options.meshes) robot += "meshes: " + yaml_string(*options.meshes) + ", ";
  robot += "links: {";
  for (const std::string& entry : links) robot += entry + ", ";
  try {
    Loaded loaded{Config::from_text("{ground: true, robots: [{" + robot + "}}]}", ""), {}, false, links};
    for (const std::string& warning : loaded.config.warnings()) {
      loaded.warnings.push_back(without_stand_in(warning, model));
    }
    return loaded;
  } catch (const InputError& error) {
    throw InputError(without_stand_in(error.what(), model));
  }
}

std::optional<Loaded> try_to_load(const Loader& load, const ModelOptions& options) {
  try {
    return load(options);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// What stops a model that loads without its meshes must be a mesh.
Loaded load_with_or_without_meshes(const Loader& load, ModelOptions options) {
  try {
    return load(options);
  } catch (const InputError& error) {
    if (options.meshes) throw;
    options.meshes = "skip";
    std::optional<Loaded> loaded = try_to_load(load, options);
    if (!loaded) throw;
    loaded->lacks_meshes = true;
    loaded->warnings.push_back(std::string(error.what()) +
                               "\nAll collision meshes are left out, as by `meshes: skip`.");
    return *loaded;
  }
}

/// Whether the root link and all that is welded to it are massless, and carry something that moves.
bool stands_on_massless_root(const scene::Tree& robot) {
  std::vector<bool> moves(robot.links.size());
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    const scene::Link& link = robot.links[i];
    moves[i] = link.joint >= 0 || (link.parent >= 0 && moves[link.parent]);
    if (!moves[i] && link.mass > 0) return false;
  }
  return !robot.joints.empty();
}

}  // namespace

bool is_config_file(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

Loaded load_robot(const std::filesystem::path& model, const ModelOptions& options, const Names& links) {
  const Loader strictly = [&](const ModelOptions& chosen) { return load_as_told(model, chosen, links); };
  const Loader leniently = [&](const ModelOptions& chosen) { return load_with_or_without_meshes(strictly, chosen); };
  try {
    return leniently(options);
  } catch (const InputError&) {
    if (options.base) throw;
    ModelOptions on_a_stand = options;
    on_a_stand.base = "fixed";
    std::optional<Loaded> fixed = try_to_load(leniently, on_a_stand);
    if (!fixed || !stands_on_massless_root(fixed->config.scene().trees.front())) throw;
    fixed->warnings.push_back(model.string() +
                              ": the root link has no mass and cannot float, so a config needs `base: fixed`");
    return *fixed;
  }
}

scene::RobotFile robot_file(const std::filesystem::path& file, const ModelOptions& options) {
  return {.path = file,
          .is_mjcf = scene::seems_to_be_mjcf(file),
          .packages = {options.packages, {}},
          .arguments = options.arguments.empty() ? std::nullopt : std::optional(options.arguments),
          .without = options.without};
}

Names file_keys(const std::filesystem::path& file, const std::string& path, const ModelOptions& options,
                const std::optional<std::filesystem::path>& folder) {
  Names keys{(scene::seems_to_be_mjcf(file) ? "mjcf: " : "urdf: ") + path};
  if (!options.packages.empty()) keys.push_back("packages: " + yaml_packages(options, folder));
  std::string arguments;
  for (const auto& [name, value] : options.arguments)
    arguments += (arguments.empty() ? "" : ", ") + yaml_string(name) + ": " + yaml_string(value);
  if (!arguments.empty()) keys.push_back("arguments: {" + arguments + "}");
  if (!options.without.empty()) keys.push_back("without: " + yaml_list(options.without));
  return keys;
}

Names overrides_for(const ModelOptions& options) {
  Names overrides;
  if (options.base) overrides.push_back("robots.*.base=" + yaml_string(*options.base));
  if (options.meshes) overrides.push_back("robots.*.meshes=" + yaml_string(*options.meshes));
  for (const auto& [name, path] : options.packages)
    overrides.push_back("robots.*.packages.\"" + name + "\"=" + yaml_path(path, std::nullopt));
  for (const auto& [name, value] : options.arguments)
    overrides.push_back("robots.*.arguments.\"" + name + "\"=" + yaml_string(value));
  if (!options.without.empty()) overrides.push_back("robots.*.without=" + yaml_list(options.without));
  return overrides;
}

Loaded load_config(const std::filesystem::path& file, const ModelOptions& options) {
  const Loader load = [&](const ModelOptions& chosen) {
    const Config config = Config::from_file(file, overrides_for(chosen));
    return Loaded{config, config.warnings()};
  };
  return load_with_or_without_meshes(load, options);
}

}  // namespace droves::inspection
