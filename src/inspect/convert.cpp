// `droves convert`: a config with all its models, as files that load without Python.

#include <algorithm>
#include <set>

#include "base/file.hpp"
#include "base/load_log.hpp"
#include "base/pending_file.hpp"
#include "config/robot_entry.hpp"
#include "config/yaml.hpp"
#include "formats/mesh/cutting.hpp"
#include "inspect/load.hpp"

namespace droves {
namespace inspection {
namespace {

namespace fs = std::filesystem;
using scene::Value;

constexpr const char* config_name = "config.yaml";
constexpr const char* parts_name = "parts";

/// Collects the files of the new folder, and points a config to them.
class Converter {
 public:
  Converter(const LoadLog& log, fs::path out) : log_(log), out_(std::move(out)) {}

  /// By their paths within the folder.
  std::map<fs::path, std::string> convert() && {
    Value config = scene::parse_yaml(log_.config, config_name, scene::Lines::unnamed);
    assign_paths(config);
    drop(config, {"convex_parts"});
    convert(config, scene::Assets{log_.folder});
    bool has_parts = false;
    for (const InputFile& input : log_.files) {
      if (input.path.extension() != scene::parts_extension) continue;
      files_[parts_name / input.path.filename()] = read_file(input.path, {});
      has_parts = true;
    }
    if (has_parts) config.entries.push_back({.kind = Value::Kind::scalar, .key = "convex_parts", .text = parts_name});
    files_[config_name] = "# Written by `droves convert`. It loads without Python.\n" + yaml_text(config);
    return std::move(files_);
  }

 private:
  static void drop(Value& map, const Names& keys) {
    std::erase_if(map.entries, [&](const Value& value) { return contains(keys, value.key); });
  }

  /// Gives a text a name that no other has.
  std::string add(const fs::path& folder, const fs::path& name, std::string text) {
    fs::path path = folder / name;
    for (int copy = 2; files_.contains(path) && files_[path] != text; ++copy)
      path = folder / (name.stem().string() + "_" + std::to_string(copy) + name.extension().string());
    files_[path] = std::move(text);
    return path;
  }

  std::string copy(const fs::path& folder, const fs::path& file) {
    return add(folder, file.filename(), read_file(file, {}, 1024));
  }

  /// A mesh that cannot be found is one that the scene does not need.
  std::string copy_mesh(const std::string& address, scene::MeshLocator locator) {
    try {
      return copy("meshes", locator.locate(address, address));
    } catch (const InputError&) {
      return address;
    }
  }

  std::string convert_robot(const scene::RobotFile& file) {
    const std::string text = converted_text(file, [&](const std::string& address, const fs::path& folder) {
      return copy_mesh(address, {folder, file.packages});
    });
    const std::string name = file.path.filename();
    return add("", name.substr(0, name.find('.', 1)) + std::string(file.is_mjcf ? scene::converted_extension : ".urdf"),
               text);
  }

  void convert(Value& value, const scene::Assets& outer) {
    const auto names = [&](const char* key) {
      return value.find(key) != nullptr && value.find(key)->kind == Value::Kind::scalar;
    };
    const bool is_entry =
        (value.path.starts_with("robots") || value.path.starts_with("objects")) && (names("urdf") || names("mjcf"));
    const bool has_packages = is_entry || value.path.empty();
    const scene::Assets assets{outer.folder, has_packages ? read_packages(value, outer) : outer.packages};
    const std::string robot = is_entry ? convert_robot(robot_file_of(value, outer)) : "";
    if (has_packages) drop(value, {"packages", "arguments"});
    for (Value& item : value.items) convert(item, assets);
    for (Value& entry : value.entries) {
      if (entry.kind != Value::Kind::scalar) {
        convert(entry, assets);
      } else if (is_entry && (entry.key == "urdf" || entry.key == "mjcf")) {
        entry.text = robot;
      } else if (entry.key == "mesh") {
        entry.text = copy_mesh(entry.text, {assets.folder, assets.packages});
      } else if (entry.path == "control.file") {
        entry.text =
            fs::relative(full_path(assets.folder / entry.text), full_path(out_));  // it may need its neighbours
      } else if (std::ranges::count(log_.files, full_path(assets.folder / entry.text), &InputFile::path) > 0) {
        entry.text = copy("data", assets.folder / entry.text);
      }
    }
  }

  const LoadLog& log_;
  fs::path out_;
  std::map<fs::path, std::string> files_;
};

}  // namespace
}  // namespace inspection

std::vector<std::string> convert(const std::filesystem::path& file, const std::filesystem::path& out, bool overwrite,
                                 const ModelOptions& options) {
  using namespace inspection;
  const bool is_config = is_config_file(file);
  const StarterConfig starter = is_config ? StarterConfig{} : starter_config(file, std::nullopt, options);
  LoadLog log;  // NOLINT(misc-const-correctness): loading writes to it
  const Config config =
      is_config ? Config::from_file(file, overrides_for(options)) : Config::from_text(starter.text, "");
  const std::map<fs::path, std::string> files = Converter(log, out).convert();
  for (const auto& [name, text] : files) {
    if (std::ranges::count(log.files, full_path(out / name), &InputFile::path) > 0)
      refuse((out / name).string(), "is one of the files to convert; choose another folder");
    if (!overwrite && fs::exists(out / name))
      refuse((out / name).string(), "already exists; pass --overwrite to replace it, or choose another folder");
  }
  std::error_code reported_on_writing;
  fs::create_directories(out, reported_on_writing);
  PendingFile::expect_writable(out / config_name);
  for (const auto& [name, text] : files) {
    fs::create_directories((out / name).parent_path(), reported_on_writing);
    if (name != config_name) write_whole_file(out / name, text);
  }
  write_whole_file(out / config_name, files.at(config_name));
  return is_config ? config.warnings() : starter.warnings;
}

}  // namespace droves
