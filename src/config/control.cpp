#include <algorithm>

#include "base/csv.hpp"
#include "config/headers.hpp"
#include "config/json.hpp"
#include "config/parts.hpp"
#include "config/properties.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

using kernels::JointCommand;
using Type = Control::Type;

struct ControlType {
  std::string name;
  Type type;
  Names keys;
};

const std::vector<ControlType>& control_types() {
  static const Names acting{"file", "command", "joints", "observations"};
  static const std::vector<ControlType> types{
      {"hold", Type::hold, {}},
      {"random", Type::random, {"scale"}},
      {"trajectory", Type::trajectory, {"file", "interpolate", "ignore"}},
      {"policy", Type::policy, acting + Names{"mixed_precision", "check_metadata"}},
      {"python", Type::python, acting + Names{"class", "arguments"}},
      {"library", Type::library, acting + Names{"arguments"}}};
  return types;
}

/// Keys of another type are let through, since an override can change the type but cannot remove them.
const ControlType& choose_type(const Value& control, Warnings& warnings) {
  Names keys{"type", "every"};
  for (const ControlType& type : control_types()) {
    std::ranges::copy_if(type.keys, std::back_inserter(keys),
                         [&](const std::string& key) { return !contains(keys, key); });
  }
  control.allow_keys(keys);
  const Value* given = control.find("type");
  const std::string name = given != nullptr ? given->as_choice(names_of(control_types())) : "hold";
  const ControlType& chosen = *std::ranges::find(control_types(), name, &ControlType::name);
  if (const Value* file = control.find("file"); file != nullptr && given == nullptr) {
    file->fail("needs a `type`: trajectory, policy, python or library");
  }
  for (const Value& entry : control.entries) {
    if (contains(chosen.keys + Names{"type", "every"}, entry.key) || (given != nullptr && entry.key == "scale"))
      continue;
    const auto takes_it = [&](const ControlType& type) { return contains(type.keys, entry.key); };
    const std::string owner = std::ranges::find_if(control_types(), takes_it)->name;
    warn(warnings, entry.place, entry.path + " has no effect without `type: " + owner + "`");
  }
  return chosen;
}

void refuse_set_parts(const Value& value) {
  if (value.kind == Value::Kind::list && !value.entries.empty()) {
    value.entries.front().fail("cannot be set; set the list");
  }
  std::ranges::for_each(value.items, refuse_set_parts);
  std::ranges::for_each(value.entries, refuse_set_parts);
}

/// A header is `JOINT`, or `JOINT.` and the name of a command.
std::vector<kernels::FollowedCommand> commands_named(const std::string& name, const CsvTable& table,
                                                     const Scene& scene) {
  static const std::vector<std::pair<std::string, JointCommand>> endings{
      {".target", JointCommand::target},
      {".position", JointCommand::target},
      {".velocity_target", JointCommand::velocity_target},
      {".force", JointCommand::force}};
  Value pattern{.kind = Value::Kind::scalar, .place = table.header, .text = name};
  JointCommand command = JointCommand::target;
  for (const auto& [ending, named] : endings) {
    if (!lower_case(name).ends_with(ending)) continue;
    pattern.text.resize(name.size() - ending.size());
    command = named;
  }
  pattern.text = HeaderSpelling(scene, table.header).of_name(pattern.text);
  std::vector<kernels::FollowedCommand> commands;
  for (const int joint : pick_all(pattern, parts_of(scene, &Tree::joints), "moving joint"))
    commands.push_back({joint, command});
  return commands;
}

void read_trajectory(const CsvTable& table, Scene& scene) {
  Control& control = scene.control;
  std::vector<const CsvColumn*> sources;
  for (const CsvColumn& column : table.columns) {
    if (lower_case(column.name) == "time") {
      if (!control.times.empty()) refuse(table.header, "two columns are called `time`");
      control.times = *column.numbers;
      continue;
    }
    for (const kernels::FollowedCommand& command : commands_named(column.name, table, scene)) {
      if (std::ranges::count(control.columns, command) > 0) {
        refuse(table.header, "the column " + quote(column.name) + " sets what an earlier one does");
      }
      control.columns.push_back(command);
      sources.push_back(&column);
    }
  }
  if (control.times.empty()) refuse(table.header, "needs a column `time`, in seconds");
  if (sources.empty()) refuse(table.header, "needs a column that is named after a joint");
  for (std::size_t row = 0; row < control.times.size(); ++row) {
    if (row > 0 && control.times[row] <= control.times[row - 1]) {
      refuse(table.place_of(row),
             "time is " + short_text(control.times[row]) + ", expected more than in the row before");
    }
    for (const CsvColumn* source : sources) control.commands.push_back((*source->numbers)[row]);
  }
}

}  // namespace

void read_control(const Value& control, const std::filesystem::path& folder, Scene& scene) {
  Control& chosen = scene.control;
  chosen.type = choose_type(control, scene.warnings).type;
  if (chosen.type == Type::trajectory) chosen.every = 1;
  if (const Value* every = control.find("every")) chosen.every = every->as_count();
  read_properties(control, properties_in({Section::control}), scene);
  chosen.place = control.place;
  // A Python controller may also be given to `droves.run`.
  if (chosen.type >= Type::trajectory && (chosen.type != Type::python || control.find("file") != nullptr)) {
    const Value& file = required(control, "file");
    chosen.file = folder / file.as_text();
    chosen.place = file.place;
  }
  if (const Value* flag = control.find("mixed_precision")) chosen.mixed_precision = flag->as_flag();
  if (const Value* flag = control.find("check_metadata")) chosen.checks_metadata = flag->as_flag();
  if (const Value* flag = control.find("interpolate")) chosen.interpolates = flag->as_flag();
  if (const Value* name = control.find("class")) chosen.class_name = name->as_text();
  if (const Value* arguments = control.find("arguments"); arguments != nullptr && !arguments->as_map().empty()) {
    refuse_set_parts(*arguments);
    chosen.arguments = json_of(*arguments);
  }
  if (chosen.type == Type::trajectory) {
    read_trajectory(read_table_file(required(control, "file"), control.find("ignore"), folder), scene);
  }
}

}  // namespace droves::scene
