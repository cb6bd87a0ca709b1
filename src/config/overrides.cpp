#include "config/overrides.hpp"

#include <algorithm>

#include "base/messages.hpp"
#include "config/copies.hpp"
#include "config/properties.hpp"
#include "config/yaml.hpp"

namespace droves::scene {
namespace {

using Keys = std::span<const std::string>;

class Editor {
 public:
  Editor(const Value& value, const DefaultName& default_name) : value_(value), default_name_(default_name) {}

  void set_in_config(Value& config, Keys keys) const {
    if (keys.size() > 1 && (contains({"robots", "objects", "sensors"}, keys[0]))) {
      if (keys[0] == "objects" && names_only_copies(keys[1], config)) expand_copies(config);
      set_in_list(entry(config, keys[0]), keys.subspan(1));
    } else if (keys.size() > 1 && keys[0] == "randomize") {
      set_in_randomize(entry(config, keys[0]), keys.subspan(1));
    } else if (keys.size() > 2 && keys[0] == "task" && keys[1] == "rewards") {
      set_in_reward(entry(entry(entry(config, keys[0]), keys[1]), keys[2]), keys.subspan(3));
    } else {
      if (keys.size() > 1 && keys[0] == "ground") forget_flag(entry(config, keys[0]));
      set(config, keys);
    }
  }

 private:
  /// `ground: true` and `ground: false` give way to a ground with the setting.
  static void forget_flag(Value& ground) {
    if (ground.kind == Value::Kind::scalar) ground.kind = Value::Kind::empty;
  }

  /// A bare number stands for a reward's weight, in the config and in an override alike.
  void set_in_reward(Value& reward, Keys keys) const {
    if (reward.kind == Value::Kind::scalar) {
      Value weight = reward;
      weight.key = "weight";
      reward = {.kind = Value::Kind::map, .place = reward.place, .key = reward.key};
      if (!weight.is_false()) reward.entries.push_back(std::move(weight));
    }
    set(keys.empty() && parse_number(value_.text) ? entry(reward, "weight") : reward, keys);
  }

  Value& append(Value& map, const std::string& key) const {
    if (map.kind == Value::Kind::scalar) {
      refuse(value_.place, (map.key.empty() ? "the config" : map.key) + " is a single value, without a " + quote(key));
    }
    if (map.kind == Value::Kind::empty) map.kind = Value::Kind::map;
    return map.entries.emplace_back(Value{.place = value_.place, .key = key});
  }

  Value& entry(Value& map, const std::string& key) const {
    const auto found =
        std::find_if(map.entries.begin(), map.entries.end(), [&](const Value& at) { return at.key == key; });
    return found != map.entries.end() ? *found : append(map, key);
  }

  void set(Value& top, Keys keys) const {
    Value* target = &top;
    for (const std::string& key : keys) target = &entry(*target, key);
    std::string key = std::move(target->key);
    *target = value_;
    target->key = std::move(key);
  }

  void set_in_list(Value& list, Keys keys) const {
    const bool are_robots = list.key == "robots";
    if (list.kind != Value::Kind::list && list.kind != Value::Kind::empty) return;  // refused when it is read
    Names names;
    for (const Value& item : list.items) {
      const Value* name = item.find("name");
      // A star needs no names, so `robots.*.urdf` can replace a file that is missing.
      names.push_back(name != nullptr ? name->text : keys[0] == "*" || !are_robots ? "" : default_name_(item));
    }
    const std::string singular = list.key.substr(0, list.key.size() - 1);
    for (const int index : pick_names(keys[0], names, singular, value_.place)) {
      Value& item = list.items[index];
      if (are_robots && keys.size() > 1) {
        set_in_robot(item, keys.subspan(1));
      } else {
        set(item, keys.subspan(1));
      }
      if (keys.size() == 1) keep_name(item, names[index]);
    }
  }

  void keep_name(Value& item, const std::string& name) const {
    if (name.empty() || item.kind != Value::Kind::map || item.find("name") != nullptr) return;
    item.entries.push_back({.kind = Value::Kind::scalar, .place = value_.place, .key = "name", .text = name});
  }

  /// Patterns apply in order, so an override wins by becoming the last one.
  void set_in_robot(Value& robot, Keys keys) const {
    if (keys.size() > 1 && (keys[0] == "joints" || keys[0] == "links")) {
      set(append(entry(robot, keys[0]), keys[1]), keys.subspan(2));
      return;
    }
    set(robot, keys);
    if (contains(names_of(properties_in({Section::surface})), keys[0])) set(append(entry(robot, "links"), "*"), keys);
    if (contains(names_of(properties_in({Section::command})), keys[0]) && robot.find("joints") != nullptr) {
      set(append(entry(robot, "joints"), "*"), keys);
    }
  }

  /// A key of `randomize` is itself a path, which may stand in quotes or simply continue the override's own.
  void set_in_randomize(Value& randomize, Keys keys) const {
    const Names draw_keys{
        "uniform", "log_uniform", "normal", "truncated_normal", "choice", "grid", "add",  "scale", "when",
        "low",     "high",        "mean",   "deviation",        "from",   "to",   "count"};
    std::size_t length = keys.size();
    // In `control.scale`, `task.pushes.scale` and `objects.NAME.scale` that word is still a part of the path.
    const std::size_t shortest = keys[0] == "objects" || keys[0] == "task" ? 3 : keys[0] == "control" ? 2 : 1;
    while (length > shortest && contains(draw_keys, keys[length - 1])) --length;
    std::string name;
    for (const std::string& key : keys.first(length)) name = length == 1 ? key : extend_path(name, key);

    const Path path = parse_path(name, value_.place);
    const auto is_same = [&](const Value& draw) { return parse_path(draw.key, draw.place) == path; };
    std::vector<Value>& draws = randomize.entries;
    const auto found = std::find_if(draws.begin(), draws.end(), is_same);
    if (found == draws.end()) {
      append(randomize, name);
    } else {
      std::rotate(found, found + 1, draws.end());
      draws.back().place = value_.place;
    }
    set(draws.back(), keys.subspan(length));
  }

  const Value& value_;
  const DefaultName& default_name_;
};

}  // namespace

Override parse_override(const std::string& argument) {
  const std::string place = "--set " + argument;
  const std::size_t equals = find_unquoted(argument, '=');
  if (equals == std::string::npos) refuse(place, "expected KEY=VALUE, as in ground.friction=0.5");
  return {parse_path(argument.substr(0, equals), place),
          parse_yaml(argument.substr(equals + 1), place, Lines::unnamed)};
}

void apply_override(const Override& change, Value& config, const DefaultName& default_name) {
  Editor(change.value, default_name).set_in_config(config, change.path);
}

void warn_if_drawn_over(const Override& change, Scene& scene) {
  if (change.value.kind != Value::Kind::scalar && change.value.kind != Value::Kind::list) return;
  const auto picks = [](const std::string& key, const std::string& name) {
    return key == name || matches_glob(key, name);
  };
  const auto names = [&](const std::string& name) {
    const Path path = parse_path(name, scene.file);
    const bool is_number_or_vector = change.path.size() == path.size() || change.path.size() + 1 == path.size();
    return is_number_or_vector && std::equal(change.path.begin(), change.path.end(), path.begin(), picks);
  };
  for (const Draw& draw : scene.draws) {
    const bool is_only_writable = draw.lowest == draw.highest && draw.highest == draw.nominal;
    if (draw.operation != Draw::Operation::set || is_only_writable) continue;
    if (!names(draw.name) && (draw.group.empty() || !names(draw.group))) continue;
    warn(scene.warnings, change.value.place, "this has no effect on " + draw.name + ", which `randomize` draws");
    return;
  }
}

}  // namespace droves::scene
