#include "load/resolved.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/messages.hpp"
#include "config/overrides.hpp"
#include "config/sections.hpp"
#include "config/yaml.hpp"

namespace droves::scene {
namespace {

std::optional<Value> take(Value& config, const std::string& key) {
  const auto found = std::ranges::find(config.entries, key, &Value::key);
  if (found == config.entries.end()) return std::nullopt;
  Value value = std::move(*found);
  value.path = key;
  config.entries.erase(found);
  return value;
}

Value scalar(const std::string& key, const std::string& text) {
  return {.kind = Value::Kind::scalar, .key = key, .text = text};
}

/// Overrides can repeat a pattern, or name a part of a list.
bool yaml_can_say(const Value& value) {
  if (value.kind == Value::Kind::list && !value.entries.empty()) return false;
  std::set<std::string_view> keys;
  const auto is_plain = [&](const Value& entry) { return keys.insert(entry.key).second && yaml_can_say(entry); };
  return std::ranges::all_of(value.entries, is_plain) && std::ranges::all_of(value.items, yaml_can_say);
}

}  // namespace

std::filesystem::path take_folder(Value& config, const std::filesystem::path& own_folder) {
  const std::optional<Value> given = take(config, "folder");
  return given ? own_folder / given->as_text() : own_folder;
}

std::vector<std::string> take_overrides(Value& config, const std::vector<std::string>& given) {
  std::vector<std::string> overrides;
  if (std::optional<Value> list = take(config, "set")) {
    assign_paths(*list);
    for (const Value& item : list->as_list()) overrides.push_back(item.as_text());
  }
  overrides.insert(overrides.end(), given.begin(), given.end());
  return overrides;
}

std::string resolved_text(Value config, const std::vector<std::string>& overrides, const std::filesystem::path& folder,
                          const Scene& scene) {
  const DefaultName default_name = [&](const Value& entry) { return default_robot_name(entry, config, folder); };
  Value left_over{.kind = Value::Kind::list, .key = "set"};
  Names held_up;  // sections in which an override is left over, which later ones must not overtake
  for (const std::string& argument : overrides) {
    const Override change = parse_override(argument);
    if (!contains(held_up, change.path.front())) {
      Value changed = config;
      apply_override(change, changed, default_name);
      if (yaml_can_say(changed)) {
        config = std::move(changed);
        continue;
      }
      held_up.push_back(change.path.front());
    }
    left_over.items.push_back(scalar("", argument));
  }
  if (!left_over.items.empty()) config.entries.push_back(std::move(left_over));

  // Always there and in one place, so that it makes no difference how they were given.
  for (const Value& entry :
       {scalar("seed", std::to_string(scene.seed)), scalar("worlds", std::to_string(scene.worlds))}) {
    take(config, entry.key);
    config.entries.insert(config.entries.begin(), entry);
  }
  return yaml_text(config);
}

std::string folder_line(const std::filesystem::path& folder) {
  return yaml_text({.kind = Value::Kind::map, .entries = {scalar("folder", folder.string())}});
}

}  // namespace droves::scene
