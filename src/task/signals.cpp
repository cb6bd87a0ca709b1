#include "task/signals.hpp"

#include "base/messages.hpp"
#include "task/handling.hpp"
#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

using kernels::FootMemory;
using kernels::none;
using kernels::Signal;
using Kind = kernels::SignalKind;

SignalType of_joints(const std::string& name, Kind kind, bool count_from_rest = false) {
  return {name, {"joints"}, [=](const Value& entry, TaskReader& reader) {
            const std::vector<int> joints = reader.joints(entry);
            return Signals{.list = joint_signals(kind, joints), .joints = joints, .count_from_rest = count_from_rest};
          }};
}

/// The entry's `parts` among `names`, whose indices start at `first`; by default the first `usual` of them.
std::vector<NamedPart> parts_among(const Value& entry, const Names& names, int usual, int first = 0) {
  std::vector<NamedPart> parts;
  const Value* given = entry.find("parts");
  for (int i = 0; given == nullptr && i < usual; ++i) parts.push_back({first + i, names[i]});
  if (given == nullptr) return parts;
  for (const Value& part : one_or_many(*given)) {
    const auto found = std::ranges::find(names, part.as_choice(names));
    parts.push_back({first + static_cast<int>(found - names.begin()), *found});
  }
  return parts;
}

std::vector<NamedPart> parts_for(Kind kind, const Value& entry) {
  if (kind == Kind::height) return {{0, ""}};
  if (kind == Kind::touching) return {{kernels::length_part, ""}};
  return kind == Kind::orientation ? rotation_parts(entry) : vector_parts(entry);
}

/// Adds the entry's parts of each of the links.
void add_parts(const Value& entry, const TaskReader& reader, Kind kind, int other, Signals& signals) {
  const std::vector<NamedPart> parts = parts_for(kind, entry);
  for (const int link : signals.links) {
    for (const NamedPart& part : parts) {
      signals.list.push_back({kind, link, part.index, other});
      signals.labels.push_back(label_of(reader, signals.links, link, parts, part));
    }
  }
}

/// By default a motion is in the base's axes, and a place in the world's.
SignalType of_links(const std::string& name, Kind kind) {
  const bool is_motion = (kind >= Kind::linear_velocity && kind <= Kind::gravity) || kind == Kind::angular_momentum;
  const Names keys = kind == Kind::height             ? Names{"links"}
                     : kind == Kind::angular_momentum ? Names{"frame", "parts"}
                     : kind == Kind::orientation      ? Names{"links", "frame", "parts", "as"}
                                                      : Names{"links", "frame", "parts"};
  return {name, keys, [=](const Value& entry, TaskReader& reader) {
            const Value* frame = entry.find("frame");
            const int usual = is_motion ? reader.base() : none;
            Signals signals{.links = reader.links(entry, {reader.base()}),
                            .frame = frame != nullptr ? reader.pick_link_or(*frame, "world") : usual};
            add_parts(entry, reader, kind, *signals.frame, signals);
            return signals;
          }};
}

SignalType of_contacts(const std::string& name, Kind kind) {
  return {name, kind == Kind::touching ? Names{"links", "against"} : Names{"links", "against", "parts"},
          [=](const Value& entry, TaskReader& reader) {
            const Value* against = entry.find("against");
            const int other = against != nullptr ? reader.pick_link_or(*against, "ground") : kernels::anything;
            Signals signals{.links = reader.links(entry, reader.task.feet)};
            add_parts(entry, reader, kind, other, signals);
            return signals;
          }};
}

SignalType of_feet(const std::string& name, int field) {
  return {name, {}, [=](const Value& entry, TaskReader& reader) {
            Signals signals{.links = reader.feet(entry)};
            for (int f = 0; f < std::ssize(signals.links); ++f) {
              signals.list.push_back(reader.foot_memory(f, field));
              signals.labels.push_back(reader.link_name(signals.links[f]));
            }
            return signals;
          }};
}

/// `count` signals from `first` on, or those of them that the entry's `parts` number.
Signals run_of(Signal first, std::int64_t count, const Value& entry) {
  Signals signals;
  const auto add = [&](std::uint64_t i) {
    signals.list.push_back({first.kind, first.subject, first.part + static_cast<int>(i)});
  };
  if (const Value* given = entry.find("parts")) {
    for (const Value& part : one_or_many(*given)) add(part.as_whole_number(0, count - 1));
  } else {
    for (std::int64_t i = 0; i < count; ++i) add(i);
  }
  return signals;
}

Signals read_action(const Value& entry, TaskReader& reader) {
  return run_of({Kind::memory, 0, reader.task.settings.memory.actions}, std::ssize(reader.task.action_filters), entry);
}

Signals read_command(const Value& entry, TaskReader& reader) {
  if (reader.task.command_names.empty()) entry.fail("has nothing to show; add `commands` to the task");
  return run_of({Kind::command}, std::ssize(reader.task.command_names), entry);
}

Signals read_clock(const Value& entry, TaskReader& reader) {
  reader.need_clock(entry);
  return run_of({Kind::clock}, 2, entry);
}

Signals read_readings(const Value& entry, TaskReader& reader) {
  const Value& name = required(entry, "sensor");
  const std::vector<Sensor>& sensors = reader.scene.sensors;
  const std::vector<int> picks = pick_names(name.as_text(), names_of(sensors), "sensor", name.place);
  if (picks.size() > 1) name.fail("matches several sensors, expected one");
  return run_of({Kind::sensor, picks.front()}, sensors[picks.front()].width(), entry);
}

Signals read_samples(const Value& entry, TaskReader& reader) {
  const Value every{.kind = Value::Kind::scalar, .place = entry.place, .text = "*"};
  const Value* given = entry.find("paths");
  Signals signals;
  for (const Value& path : one_or_many(given != nullptr ? *given : every)) {
    for (const int draw : pick_names(path.as_text(), names_of(reader.scene.draws), "drawn number", path.place)) {
      signals.list.push_back({Kind::sample, 0, draw});
    }
  }
  return signals;
}

Signals read_self_contacts(const Value& entry, TaskReader& reader) {
  if (!reader.scene.trees[reader.task.tree].collides_with_itself() && reader.scene.added_pairs.empty())
    entry.fail("would always be 0, as the robot has `self_collision: false`");
  return {{{Kind::self_contacts, reader.base()}}};
}

}  // namespace

std::vector<NamedPart> vector_parts(const Value& entry) {
  return parts_among(entry, {"x", "y", "z", "length", "level_length"}, 3);
}

std::vector<NamedPart> rotation_parts(const Value& entry) {
  using kernels::RotationPart;
  const Value* given = entry.find("as");
  const std::string form =
      given != nullptr ? given->as_choice({"quaternion", "axes", "vector", "angle"}) : "quaternion";
  if (form == "axes") return parts_among(entry, {"xx", "xy", "xz", "yx", "yy", "yz"}, 6, RotationPart::axes);
  if (form == "vector") return parts_among(entry, {"x", "y", "z"}, 3, RotationPart::vector);
  if (form == "angle") return parts_among(entry, {"angle"}, 1, RotationPart::angle);
  return parts_among(entry, {"x", "y", "z", "w"}, 4);
}

std::string label_of(const TaskReader& reader, const std::vector<int>& links, int link,
                     const std::vector<NamedPart>& parts, const NamedPart& part) {
  const std::string own = links.size() > 1 ? reader.link_name(link) : "";
  return parts.size() == 1 ? own : (own.empty() ? "" : own + ".") + part.name;
}

std::vector<Signal> joint_signals(Kind kind, const std::vector<int>& joints) {
  std::vector<Signal> signals(joints.size());
  std::ranges::transform(joints, signals.begin(), [&](int joint) { return Signal{kind, joint}; });
  return signals;
}

const std::vector<SignalType>& signal_types() {
  static const std::vector<SignalType> types = joined<SignalType>(
      {{of_joints("joint_position", Kind::joint_position, /*count_from_rest=*/true),
        of_joints("joint_velocity", Kind::joint_velocity),
        of_joints("joint_acceleration", Kind::joint_acceleration),
        of_joints("joint_torque", Kind::joint_torque),
        of_joints("joint_power", Kind::joint_power),
        of_joints("joint_target", Kind::joint_target, /*count_from_rest=*/true),
        of_links("position", Kind::position),
        of_links("orientation", Kind::orientation),
        of_links("height", Kind::height),
        of_links("linear_velocity", Kind::linear_velocity),
        of_links("angular_velocity", Kind::angular_velocity),
        of_links("gravity", Kind::gravity),
        of_links("angular_momentum", Kind::angular_momentum),
        {"self_collision", {}, read_self_contacts},
        of_contacts("contact_force", Kind::contact_force),
        of_contacts("contact", Kind::touching),
        of_feet("air_time", FootMemory::air_time),
        of_feet("contact_time", FootMemory::contact_time),
        {"action", {"parts"}, read_action},
        {"command", {"parts"}, read_command},
        {"clock", {"parts"}, read_clock},
        {"time", {}, [](const Value& entry, TaskReader& /*reader*/) { return run_of({Kind::time}, 1, entry); }},
        {"sensor", {"sensor", "parts"}, read_readings},
        {"samples", {"paths"}, read_samples}},
       goal_signals(),
       motion_signals()});
  return types;
}

}  // namespace droves::scene
