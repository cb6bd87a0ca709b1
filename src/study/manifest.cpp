#include "study/manifest.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/shell.hpp"
#include "droves/simulator.hpp"
#include "machine/machine.hpp"
#include "policy/controllers.hpp"
#include "scene/scene.hpp"

namespace droves::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_input_mebibytes = 4096;

// In the order of the enum.
constexpr std::array role_names{"parameter", "state", "metric", "condition", "succeeded",
                                "failed",    "time",  "echo",   "margin",    "note"};

template <class Enum, class Names>
Enum named(const Names& names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::invalid_argument("unknown word " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

Json file_json(const InputFile& file) { return {{"path", file.path.string()}, {"hash", hash_text(file.hash)}}; }

InputFile file_from(const Json& json) {
  return {json.at("path").get<std::string>(), std::stoull(json.at("hash").get<std::string>(), nullptr, 16)};
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Json inputs_json(const Inputs& inputs) {
  Json files = Json::array();
  for (const InputFile& file : inputs.files) files.push_back(file_json(file));
  return {{"title", inputs.title}, {"config_file", file_json(inputs.config_file)}, {"folder", inputs.folder.string()},
          {"files", files},        {"given_controller", inputs.given_controller},  {"config", lines_of(inputs.config)}};
}

Inputs inputs_from(const Json& json) {
  Inputs inputs;
  json.at("title").get_to(inputs.title);
  inputs.config_file = file_from(json.at("config_file"));
  inputs.exact_folder = inputs.folder = json.at("folder").get<std::string>();
  for (const Json& line : json.at("config")) inputs.config += line.get<std::string>() + '\n';
  for (const Json& file : json.at("files")) inputs.files.push_back(file_from(file));
  json.at("given_controller").get_to(inputs.given_controller);
  return inputs;
}

/// As they will be read back, which changes names that are not UTF-8.
Inputs as_stored(const Inputs& inputs) {
  Inputs stored = inputs_from(Json::parse(json_text(inputs_json(inputs))));
  stored.overrides = inputs.overrides;
  stored.exact_folder = inputs.exact_folder;
  return stored;
}

Manifest manifest_from(const Json& json) {
  Manifest manifest;
  json.at("format_version").get_to(manifest.format);
  json.at("droves_version").get_to(manifest.droves_version);
  json.at("device").get_to(manifest.device);
  json.at("device_kind").get_to(manifest.device_kind);
  manifest.precision = parse_precision(json.at("precision").get<std::string>());
  json.at("worlds").get_to(manifest.worlds);
  json.at("seed").get_to(manifest.seed);
  json.at("steps").get_to(manifest.steps);
  json.at("timestep").get_to(manifest.timestep);
  if (const Json& world = json.at("replayed_world"); !world.is_null())
    manifest.replayed_world = world.get<std::int64_t>();
  manifest.inputs = inputs_from(json.at("inputs"));
  const Json& sampling = json.at("sampling");
  manifest.sampling.method = named<scene::Sampling::Method>(scene::Sampling::method_names, sampling.at("method"));
  sampling.at("replicates").get_to(manifest.sampling.replicates);
  sampling.at("has_fixed_cases").get_to(manifest.sampling.has_fixed_cases);
  sampling.at("cases").get_to(manifest.sampling.cases);
  for (const Json& column : json.at("columns")) {
    manifest.columns.push_back({column.at("name").get<std::string>(),
                                named<ResultColumn::Role>(role_names, column.at("role")),
                                column.value("is_first_time", false), column.value("is_logarithmic", false),
                                column.value("is_category", false)});
  }
  json.at("trajectory_columns").get_to(manifest.trajectory_names);
  json.at("warnings").get_to(manifest.warnings);
  if (manifest.format > 1) {
    json.at("overrides").get_to(manifest.inputs.overrides);
    json.at("libraries").get_to(manifest.libraries);
    for (const auto& item : json.at("studied").items()) manifest.studied.emplace_back(item.key(), item.value());
  }
  if (manifest.worlds < 1 || manifest.sampling.replicates < 1 || manifest.sampling.cases < 1)
    throw std::invalid_argument("a count is below 1");
  return manifest;
}

std::string changed(const std::string& what, const std::string& then, const std::string& now) {
  return what + " was " + then + ", and is now " + now;
}

std::string config_difference(const std::string& then, const std::string& now) {
  const std::vector<std::string> old_lines = lines_of(then);
  const std::vector<std::string> new_lines = lines_of(now);
  const auto [old_line, new_line] = std::ranges::mismatch(old_lines, new_lines);
  const auto shown = [](auto line, const std::vector<std::string>& lines) {
    if (line == lines.end()) return std::string("its end");
    return quote(line->substr(std::min(line->find_first_not_of(' '), line->size())));
  };
  return "the config has changed: where it had " + shown(old_line, old_lines) + ", it now has " +
         shown(new_line, new_lines);
}

}  // namespace

Loaded load(const ConfigSource& source, const Hooks& hooks) {
  LoadLog log;
  const Config config = (source.text ? Config::from_text(*source.text, ".", source.overrides)
                                     : Config::from_file(source.file, source.overrides))
                            .as_study();
  const scene::Control& control = config.scene().control;
  if (control.acts() && !control.file.empty() && hooks.given_controller.empty()) {
    // The controller reads these later, when nothing is logged.
    read_file(control.file, control.place, most_input_mebibytes);
    for (const fs::path& file : policy::data_files(control)) read_file(file, control.place, most_input_mebibytes);
  }
  Inputs inputs{"config", {}, log.folder, log.config, log.files, hooks.given_controller};
  if (!source.text) {
    inputs.title = source.file.filename();
    inputs.config_file = inputs.files.front();
    inputs.files.erase(inputs.files.begin());
  }
  inputs.exact_folder = log.folder;
  inputs.overrides = source.overrides;
  return {config, as_stored(inputs)};
}

Manifest describe_study(const Loaded& loaded, const StudyBatch& batch, std::optional<std::int64_t> replayed_world) {
  const Config& config = loaded.config;
  const std::string device = batch.simulator().device_name();
  const scene::Record& record = config.scene().study.record;
  const bool records = replayed_world || record.first_worlds > 0 || !record.worlds.empty();
  const Controller::Provenance provenance = batch.provenance();
  Inputs inputs = loaded.inputs;
  for (const fs::path& file : provenance.files) {
    const InputFile input{full_path(file), Hash().add(read_file(file, {}, most_input_mebibytes)).value()};
    if (std::ranges::count(inputs.files, input.path, &InputFile::path) == 0) inputs.files.push_back(input);
  }
  return {.droves_version = version(),
          .device = device,
          .precision = batch.simulator().precision(),
          .device_kind = device_kind(device),
          .worlds = config.worlds(),
          .seed = config.seed(),
          .steps = config.steps(),
          .timestep = config.timestep(),
          .replayed_world = replayed_world,
          .inputs = as_stored(inputs),
          .sampling = config.scene().sampling,
          .columns = batch.columns(),
          .trajectory_names = records ? batch.trajectory_names() : std::vector<std::string>(),
          .warnings = config.warnings() + provenance.warnings,
          .libraries = provenance.libraries,
          .studied = describe_in_words(config, inputs.given_controller, inputs.overrides)};
}

std::string manifest_text(const Manifest& manifest) {
  Json columns = Json::array();
  for (const ResultColumn& column : manifest.columns) {
    columns.push_back({{"name", column.name}, {"role", role_names.at(static_cast<std::size_t>(column.role))}});
    if (column.is_first_time) columns.back()["is_first_time"] = true;
    if (column.is_logarithmic) columns.back()["is_logarithmic"] = true;
    if (column.is_category) columns.back()["is_category"] = true;
  }
  Json json{
      {"format_version", manifest.format},
      {"droves_version", manifest.droves_version},
      {"device", manifest.device},
      {"device_kind", manifest.device_kind},
      {"precision", precision_name(manifest.precision)},
      {"worlds", manifest.worlds},
      {"seed", manifest.seed},
      {"steps", manifest.steps},
      {"timestep", manifest.timestep},
      {"replayed_world", manifest.replayed_world ? Json(*manifest.replayed_world) : Json()},
      {"inputs", inputs_json(manifest.inputs)},
      {"sampling",
       {{"method", manifest.sampling.name()},
        {"replicates", manifest.sampling.replicates},
        {"has_fixed_cases", manifest.sampling.has_fixed_cases},
        {"cases", manifest.sampling.cases}}},
      {"columns", columns},
      {"trajectory_columns", manifest.trajectory_names},
      {"warnings", manifest.warnings},
  };
  // The checksums of chunks cover this text, so that of format 1 must stay as it was.
  if (manifest.format > 1)
    json.update({{"overrides", manifest.inputs.overrides},
                 {"libraries", manifest.libraries},
                 {"studied", studied_json(manifest.studied)}});
  return json_text(json);
}

Manifest read_manifest(const fs::path& file) {
  const std::string text = decode_text(read_file(file, {}, most_input_mebibytes));
  std::string format;
  try {
    const Json json = Json::parse(text);
    const Json& stored = json.at("format_version");
    if (stored.is_number_integer() && stored >= 1 && stored <= format_version) return manifest_from(json);
    format = stored.dump();
  } catch (const std::exception& error) {
    refuse(file.string(), std::string("is damaged, or was not written by droves: ") + error.what());
  }
  refuse(file.string(),
         "has format version " + format + ", but this droves reads only 1 to " + std::to_string(format_version));
}

std::optional<std::string> difference(const Inputs& then, const Inputs& now) {
  // Format 1 names a controller without what follows the comma: a hash of its attributes.
  if (then.given_controller != now.given_controller &&
      then.given_controller != now.given_controller.substr(0, now.given_controller.rfind(','))) {
    const auto shown = [](const std::string& name) {
      return name.empty() ? "the config's" : "given in Python as " + name;
    };
    return changed("the controller", shown(then.given_controller), shown(now.given_controller));
  }
  if (then.config != now.config) return config_difference(then.config, now.config);
  // A study that grows from its own resolved config writes that anew.
  if (then.config_file.path == now.config_file.path && then.config_file.hash != now.config_file.hash &&
      now.config_file.path.filename() != "resolved.yaml") {
    return now.config_file.path.string() + " has changed";
  }
  for (const InputFile& file : now.files) {
    // A project may have moved as a whole.
    const fs::path moved = (then.folder / file.path.lexically_relative(now.folder)).lexically_normal();
    auto found = std::ranges::find(then.files, file.path, &InputFile::path);
    if (found == then.files.end()) found = std::ranges::find(then.files, moved, &InputFile::path);
    if (found == then.files.end()) found = std::ranges::find(then.files, file.hash, &InputFile::hash);
    if (found == then.files.end()) return file.path.string() + " was not among the inputs";
    if (found->hash != file.hash) return file.path.string() + " has changed";
  }
  return std::nullopt;
}

std::optional<std::string> difference(const Manifest& then, const Manifest& now) {
  if (then.format != now.format) {
    return changed("the format", std::to_string(then.format), std::to_string(now.format)) +
           ", and releases of these formats have other physics and defaults";
  }
  const auto content = [](const Manifest& manifest) {
    return manifest.replayed_world ? "a replay of world " + std::to_string(*manifest.replayed_world) : "a whole study";
  };
  const std::array<std::array<std::string, 3>, 7> facts{{
      {"it", content(then), content(now)},
      {"the version of droves", then.droves_version, now.droves_version},
      {"the kind of device", then.device_kind, now.device_kind},
      {"the controller's library", then.libraries.empty() ? now.libraries : then.libraries,
       now.libraries.empty() ? then.libraries : now.libraries},
      {"the precision", precision_name(then.precision), precision_name(now.precision)},
      {"the number of worlds", std::to_string(then.worlds), std::to_string(now.worlds)},
      {"the seed", std::to_string(then.seed), std::to_string(now.seed)},
  }};
  for (const auto& [what, old_value, new_value] : facts) {
    if (old_value != new_value) return changed(what, old_value, new_value);
  }
  if (auto cause = difference(then.inputs, now.inputs)) return cause;
  if (then.columns.size() != now.columns.size() || then.trajectory_names.size() != now.trajectory_names.size()) {
    return "this build of droves writes other columns";
  }
  return std::nullopt;
}

std::optional<std::string> difference_but_for_worlds(Manifest then, const Manifest& now) {
  // A resolved config has them in its first line.
  const auto first_line = [](const std::string& text) { return text.substr(0, text.find('\n')); };
  then.worlds = now.worlds;
  then.inputs.config.replace(0, first_line(then.inputs.config).size(), first_line(now.inputs.config));
  then.inputs.config_file = now.inputs.config_file;
  return difference(then, now);
}

}  // namespace droves::study
