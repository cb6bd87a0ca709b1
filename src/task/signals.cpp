#include "task/signals.hpp"

#include <numeric>

#include "base/messages.hpp"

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

/// The places among `names` of the entry's `parts`; by default the first `usual` of them.
std::vector<int> parts_of_vector(const Value& entry, const Names& names, int usual) {
  std::vector<int> parts(usual);
  std::iota(parts.begin(), parts.end(), 0);
  const Value* given = entry.find("parts");
  if (given == nullptr) return parts;
  parts.clear();
  for (const Value& part : one_or_many(*given)) {
    parts.push_back(static_cast<int>(std::ranges::find(names, part.as_choice(names)) - names.begin()));
  }
  return parts;
}

std::vector<int> parts_for(Kind kind, const Value& entry) {
  if (kind == Kind::height) return {0};
  if (kind == Kind::touching) return {kernels::length_part};
  if (kind == Kind::orientation) return parts_of_vector(entry, {"x", "y", "z", "w"}, 4);
  return parts_of_vector(entry, {"x", "y", "z", "length", "level_length"}, 3);
}

/// By default a motion is in the base's axes, and a place in the world's.
SignalType of_links(const std::string& name, Kind kind) {
  const bool is_motion = kind >= Kind::linear_velocity && kind <= Kind::gravity;
  return {name, kind == Kind::height ? Names{"links"} : Names{"links", "frame", "parts"},
          [=](const Value& entry, TaskReader& reader) {
            const Value* frame = entry.find("frame");
            const int usual = is_motion ? reader.base() : none;
            Signals signals{.links = reader.links(entry, {reader.base()}),
                            .frame = frame != nullptr ? reader.pick_link_or(*frame, "world") : usual};
            for (const int link : signals.links) {
              for (const int part : parts_for(kind, entry)) signals.list.push_back({kind, link, part, *signals.frame});
            }
            return signals;
          }};
}

SignalType of_contacts(const std::string& name, Kind kind) {
  return {name, kind == Kind::touching ? Names{"links", "against"} : Names{"links", "against", "parts"},
          [=](const Value& entry, TaskReader& reader) {
            const Value* against = entry.find("against");
            const int other = against != nullptr ? reader.pick_link_or(*against, "ground") : kernels::anything;
            Signals signals{.links = reader.links(entry, reader.task.feet)};
            for (const int link : signals.links) {
              for (const int part : parts_for(kind, entry)) signals.list.push_back({kind, link, part, other});
            }
            return signals;
          }};
}

SignalType of_feet(const std::string& name, int field) {
  return {name, {}, [=](const Value& entry, TaskReader& reader) {
            Signals signals{.links = reader.feet(entry)};
            for (int f = 0; f < std::ssize(signals.links); ++f) signals.list.push_back(reader.foot_memory(f, field));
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
  return run_of({Kind::memory, 0, reader.task.settings.memory.actions}, std::ssize(reader.task.action_clips), entry);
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

}  // namespace

std::vector<Signal> joint_signals(Kind kind, const std::vector<int>& joints) {
  std::vector<Signal> signals(joints.size());
  std::ranges::transform(joints, signals.begin(), [&](int joint) { return Signal{kind, joint}; });
  return signals;
}

const std::vector<SignalType>& signal_types() {
  static const std::vector<SignalType> types{
      of_joints("joint_position", Kind::joint_position, /*count_from_rest=*/true),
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
      of_contacts("contact_force", Kind::contact_force),
      of_contacts("contact", Kind::touching),
      of_feet("air_time", FootMemory::air_time),
      of_feet("contact_time", FootMemory::contact_time),
      {"action", {"parts"}, read_action},
      {"command", {"parts"}, read_command},
      {"clock", {"parts"}, read_clock},
      {"time", {}, [](const Value& entry, TaskReader& /*reader*/) { return run_of({Kind::time}, 1, entry); }},
      {"sensor", {"sensor", "parts"}, read_readings},
      {"samples", {"paths"}, read_samples}};
  return types;
}

}  // namespace droves::scene
