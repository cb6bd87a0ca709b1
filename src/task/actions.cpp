#include <cmath>

#include "base/messages.hpp"
#include "task/reader.hpp"

namespace droves::scene {
namespace {

using kernels::Actuation;

struct ActionType {
  std::string name;
  std::optional<Actuation> actuation;  ///< none for an end effector
  Names keys;
};

const std::vector<ActionType>& action_types() {
  static const std::vector<ActionType> types{{"position", Actuation::position, {"scale", "offset"}},
                                             {"relative", Actuation::relative, {"scale"}},
                                             {"incremental", Actuation::incremental, {"scale"}},
                                             {"reference", Actuation::reference, {"scale", "offset"}},
                                             {"custom", Actuation::custom, Names{"size"} + function_keys},
                                             {"velocity", Actuation::velocity, {"scale", "offset"}},
                                             {"torque", Actuation::torque, {"scale", "offset"}},
                                             {"gripper", Actuation::gripper, {"open", "closed"}},
                                             {"end_effector", {}, {"link", "scale", "rotation", "damping"}}};
  return types;
}

/// Which of a joint's three commands an action sets.
Actuation command_of(std::optional<Actuation> actuation) {
  return actuation == Actuation::velocity || actuation == Actuation::torque ? *actuation : Actuation::position;
}

void add_actuators(const Value& entry, Actuation kind, TaskReader& reader, Slice& slice) {
  const std::size_t count = slice.joints.size();
  std::vector<double> scales(count, 1);
  std::vector<double> offsets(count);
  if (kind == Actuation::gripper) {
    for (std::size_t i = 0; i < count; ++i) {
      scales[i] = reader.joint(slice.joints[i]).upper;
      offsets[i] = reader.joint(slice.joints[i]).lower;
    }
    reader.read_numbers(entry, "open", range::finite, slice.joints, scales);
    reader.read_numbers(entry, "closed", range::finite, slice.joints, offsets);
    for (std::size_t i = 0; i < count; ++i) {
      scales[i] -= offsets[i];
      if (!std::isfinite(scales[i])) entry.fail("has a joint without limits; give `open` and `closed`");
    }
  } else {
    for (std::size_t i = 0; i < count && kind == Actuation::position; ++i) offsets[i] = reader.rest(slice.joints[i]);
    reader.read_numbers(entry, "scale", range::finite, slice.joints, scales);
    reader.read_numbers(entry, "offset", range::finite, slice.joints, offsets);
  }
  slice.size = kind == Actuation::gripper ? 1 : static_cast<int>(count);
  for (int i = 0; i < std::ssize(slice.joints); ++i) {
    reader.task.actuators.push_back({kind, slice.joints[i], slice.first + i % slice.size, scales[i], offsets[i]});
  }
}

void add_custom_action(const Value& entry, TaskReader& reader, Slice& slice) {
  slice.size = read_custom_size(entry);
  const int term = reader.add_custom(entry, CustomTerm::Role::action, slice.size).subject;
  for (int i = 0; i < slice.size; ++i)
    reader.task.actuators.push_back({Actuation::custom, term, slice.first + i, 1, 0, i});
}

void add_effector(const Value& entry, TaskReader& reader, Slice& slice) {
  Task& task = reader.task;
  const int link = reader.pick_link(required(entry, "link"));
  const std::vector<int> carrying = reader.joints_carrying(link);
  std::erase_if(slice.joints, [&](int joint) { return std::ranges::find(carrying, joint) == carrying.end(); });
  if (slice.joints.empty()) entry.fail("has no joint that moves its link");
  kernels::Effector effector{.link = link,
                             .first_action = slice.first,
                             .first_joint = static_cast<int>(task.effector_joints.size()),
                             .joints = static_cast<int>(slice.joints.size()),
                             .scale = number_or(entry, "scale", 0.05, range::positive),
                             .damping = number_or(entry, "damping", 0.05, {1e-3, range::largest, "at least 0.001"})};
  if (const Value* rotation = entry.find("rotation")) {
    if (parse_number(rotation->text)) {
      effector.rotation_scale = rotation->as_number(range::positive);
    } else if (rotation->as_choice({"hold", "free", "a number"}) == "free") {
      effector.rotation_weight = 0;
    }
  }
  task.effectors.push_back(effector);
  task.effector_joints.insert(task.effector_joints.end(), slice.joints.begin(), slice.joints.end());
  slice.size = effector.rotation_scale != 0 ? 6 : 3;
  slice.links = {link};
}

/// Refuses an action that would have no effect, or undo another's.
void check_joints(const Value& entry, Actuation command, const TaskReader& reader, const Slice& slice) {
  for (const Slice& earlier : reader.task.actions) {
    const auto shared = std::ranges::find_first_of(slice.joints, earlier.joints);
    const auto type = std::ranges::find(action_types(), earlier.type, &ActionType::name);
    if (shared == slice.joints.end() || command_of(type->actuation) != command) continue;
    entry.fail("drives " + quote(reader.joint(*shared).name) + ", as the action " + quote(earlier.name) +
               " does; give each its own `joints`");
  }
  if (command == Actuation::torque) return;
  const Field gain = command == Actuation::position ? Field::kp : Field::kd;
  if (std::ranges::any_of(slice.joints, [&](int joint) { return has_gain(reader, joint, gain); })) return;
  entry.fail(std::string("would have no effect, as its joints have no ") + (gain == Field::kp ? "kp" : "kd") +
             "; set it under the robot's `joints`");
}

}  // namespace

bool has_gain(const TaskReader& reader, int joint, Field gain) {
  const Joint& drive = reader.joint(joint);
  return (gain == Field::kp ? drive.kp : drive.kd) > 0 ||
         std::ranges::any_of(reader.scene.draws, [&](const Draw& draw) { return draw.quantity.field == gain; });
}

void read_actions(const Value& section, TaskReader& reader) {
  Task& task = reader.task;
  for (const Value* entry : entries_of(&section)) {
    const ActionType& type = type_of(action_types(), *entry);
    const bool is_custom = type.actuation == Actuation::custom;
    entry->allow_keys((is_custom ? Names{"type"} : Names{"type", "joints"}) + Names{"clip", "smoothing"} + type.keys);
    if (type.actuation == Actuation::gripper) required(*entry, "joints");
    Slice slice{entry->key, type.name, static_cast<int>(task.action_filters.size())};
    if (is_custom) {
      add_custom_action(*entry, reader, slice);
    } else {
      slice.joints = reader.joints(*entry);
      type.actuation ? add_actuators(*entry, *type.actuation, reader, slice) : add_effector(*entry, reader, slice);
      check_joints(*entry, command_of(type.actuation), reader, slice);
    }
    task.action_filters.resize(slice.first + slice.size,
                               {std::min(number_or(*entry, "clip", 100, range::positive_limit), range::largest),
                                number_or(*entry, "smoothing", 0, {0, 0.999, "a number from 0 to below 1"})});
    task.actions.push_back(std::move(slice));
  }
  if (task.actions.empty()) section.fail("is empty, expected an action such as {position: {scale: 0.25}}");
}

}  // namespace droves::scene
