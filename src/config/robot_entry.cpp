#include "config/robot_entry.hpp"

namespace droves::scene {
namespace {

/// `path` without its detours, for messages. Behind a symbolic link that could be another file, and then it stays.
std::filesystem::path shortened(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path plain = path.lexically_normal();
  const bool both_missing = !std::filesystem::exists(path, ignored) && !std::filesystem::exists(plain, ignored);
  return both_missing || std::filesystem::equivalent(path, plain, ignored) ? plain : path;
}

void read_mjcf_keys(const Value& entry, RobotFile& file) {
  if (const Value* body = entry.find("body")) file.body = body->as_text();
  if (const Value* keyframe = entry.find("keyframe")) file.keyframe = keyframe->is_false() ? "" : keyframe->as_text();
  if (const Value* without = entry.find("without")) {
    for (const Value& feature : one_or_many(*without)) file.without.push_back(feature.as_choice(mjcf_features()));
  }
}

}  // namespace

RobotFile robot_file_of(const Value& entry, const Assets& assets) {
  const Value* mjcf = entry.find("mjcf");
  const Value* path = mjcf != nullptr ? mjcf : entry.find("urdf");
  if (path == nullptr) entry.fail("has no `urdf` or `mjcf`, the path of its model");
  for (const std::string& key : mjcf != nullptr ? Names{"urdf", "arguments"} : Names{"body", "keyframe", "without"}) {
    if (const Value* value = entry.find(key)) value->fail("does not go with `" + path->key + "`");
  }
  RobotFile file{.path = shortened(assets.folder / path->as_text()),
                 .is_mjcf = mjcf != nullptr,
                 .place = path->place,
                 .packages = read_packages(entry, assets)};
  read_mjcf_keys(entry, file);
  if (const Value* arguments = entry.find("arguments")) {
    file.arguments.emplace();
    for (const Value& argument : arguments->as_map()) {
      if (argument.kind == Value::Kind::list || argument.kind == Value::Kind::map)
        argument.fail("must be one value; put it in quotes");
      (*file.arguments)[argument.key] = argument.text;
    }
  }
  return file;
}

}  // namespace droves::scene
