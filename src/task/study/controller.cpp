#include <numeric>

#include "base/messages.hpp"
#include "task/study/sections.hpp"

namespace droves::scene {
namespace {

using kernels::Actuation;
using Kind = kernels::SignalKind;

void add_plain_actions(const Value& control, TaskReader& reader) {
  const Value* command = control.find("command");
  const std::string name = command != nullptr ? command->as_choice({"target", "velocity_target", "force"}) : "target";
  Slice slice{name, name == "target" ? "position" : name == "force" ? "torque" : "velocity"};
  slice.joints.resize(reader.joint_parts().size());
  std::iota(slice.joints.begin(), slice.joints.end(), 0);
  if (control.find("joints") != nullptr) slice.joints = reader.joints(control);
  if (slice.joints.empty()) control.fail("has nothing to drive, as the scene has no joints");

  const Actuation kind = name == "target"  ? Actuation::position
                         : name == "force" ? Actuation::torque
                                           : Actuation::velocity;
  const Field gain = kind == Actuation::position ? Field::kp : Field::kd;
  if (kind != Actuation::torque &&
      std::ranges::none_of(slice.joints, [&](int j) { return has_gain(reader, j, gain); })) {
    control.fail(std::string("would have no effect, as its joints have no ") + (gain == Field::kp ? "kp" : "kd") +
                 "; set it under the robot's `joints`, or give `command: force`");
  }
  for (const int joint : slice.joints) reader.task.actuators.push_back({kind, joint, slice.size++});
  reader.task.action_filters.resize(slice.size, {range::largest});
  reader.task.actions.push_back(std::move(slice));
}

void add_plain_observations(TaskReader& reader) {
  Task& task = reader.task;
  std::vector<Slice>& slices = task.observations.emplace_back();
  const auto add = [&](const std::string& name, const std::string& type, kernels::Signal signal, std::int64_t size) {
    slices.push_back({name, type, static_cast<int>(task.columns.size()), static_cast<int>(size)});
    for (; signal.part < size; ++signal.part)
      task.columns.push_back({.signal = signal, .oldest = static_cast<int>(task.columns.size())});
  };
  const std::vector<Sensor>& sensors = reader.scene.sensors;
  for (int s = 0; s < std::ssize(sensors); ++s) add(sensors[s].name, "sensor", {Kind::sensor, s}, sensors[s].width());
  if (sensors.empty()) {
    const auto free_bodies = std::ranges::count(reader.scene.trees, true, &Tree::floating);
    add("q", "q", {Kind::q}, std::ssize(reader.joint_parts()) + 7 * free_bodies);
    add("v", "v", {Kind::v}, std::ssize(reader.joint_parts()) + 6 * free_bodies);
  }
  const auto size = static_cast<int>(task.columns.size());
  task.groups.push_back({.columns = size, .size = size, .clip = range::largest});
  task.histories.emplace_back();
  task.group_names.emplace_back("policy");
}

}  // namespace

void add_actions(const Value& control, const Value& task, TaskReader& reader) {
  const Value* actions = section(task, "actions");
  if (actions == nullptr) return add_plain_actions(control, reader);
  for (const char* key : {"command", "joints"}) {
    if (const Value* given = control.find(key))
      given->fail("does not go with a task's `actions`, which say what it drives");
  }
  read_actions(*actions, reader);
}

void add_observations(const Value& control, const Value& task, TaskReader& reader) {
  const std::vector<const Value*> groups = entries_of(section(task, "observations"));
  const Value* given = control.find("observations");
  if (groups.empty() && given != nullptr) given->fail("names a group, and the config has no task with `observations`");
  if (groups.empty()) return add_plain_observations(reader);
  const std::string name = given != nullptr ? given->as_choice(reader.scene.task.value().group_names) : "policy";
  const auto named = std::ranges::find(groups, name, &Value::key);
  const Value& group = named != groups.end() ? **named : *groups.front();
  read_group(group, reader);
  refuse_customs(group, reader);
}

}  // namespace droves::scene
