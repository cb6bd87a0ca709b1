#include "task/handling.hpp"

namespace droves::scene {
namespace {

using kernels::Finish;
using kernels::GoalMemory;
using kernels::Item;
using kernels::Signal;
using Kind = kernels::SignalKind;

/// The entry's `object`; by default the goal's.
int object_of(const Value& entry, const TaskReader& reader) {
  const int of_goal = reader.task.settings.goal.object;
  return entry.find("object") == nullptr && of_goal != kernels::none ? of_goal
                                                                     : reader.pick_link(required(entry, "object"));
}

void need_goal(const Value& entry, const TaskReader& reader, bool with_orientation) {
  const kernels::Goal& goal = reader.task.settings.goal;
  if (goal.object == kernels::none)
    entry.fail("needs a goal for an object; add `goal` with an `object` to task.commands");
  if (with_orientation && !goal.has_orientation)
    entry.fail("needs a goal with an orientation; give it `orientation: any`, or `roll`, `pitch` or `yaw`");
}

Signal goal_memory(const Value& entry, const TaskReader& reader, int field) {
  need_goal(entry, reader, field == GoalMemory::turning);
  return {Kind::memory, 0, reader.task.settings.memory.goal + field};
}

SignalType of_way_to_goal(const std::string& name, Kind kind) {
  const bool turns = kind == Kind::goal_rotation;
  return {name, turns ? Names{"parts", "as"} : Names{"parts"}, [=](const Value& entry, TaskReader& reader) {
            need_goal(entry, reader, turns);
            Signals signals{.links = {reader.task.settings.goal.object}, .frame = reader.base()};
            for (const NamedPart& part : turns ? rotation_parts(entry) : vector_parts(entry)) {
              signals.list.push_back({kind, 0, part.index});
              signals.labels.push_back(part.name);
            }
            return signals;
          }};
}

SignalType of_goal_memory(const std::string& name, int field) {
  return {
      name, {}, [=](const Value& entry, TaskReader& reader) { return Signals{{goal_memory(entry, reader, field)}}; }};
}

/// 1 - tanh(distance / width), from a link to where `other(part)` says, in the base's frame.
template <class Other>
Formula closeness(const Value& entry, const TaskReader& reader, int link, double width, Other other) {
  Formula formula{.finish = Finish::closeness, .width = number_or(entry, "width", width, range::positive)};
  for (int part = 0; part < 3; ++part) {
    formula.items.push_back({.value = {Kind::position, link, part, reader.base()},
                             .shape = kernels::Shape::square,
                             .reference = other(part)});
  }
  return formula;
}

Formula reach(const Value& entry, TaskReader& reader) {
  const int object = object_of(entry, reader);
  return closeness(entry, reader, reader.pick_link(required(entry, "link")), 0.1, [&](int part) {
    return Signal{Kind::position, object, part, reader.base()};
  });
}

Item is_lifted(const Value& entry, int object) {
  return outside({Kind::height, object}, -unlimited, required(entry, "above").as_number(range::finite));
}

Formula lift(const Value& entry, TaskReader& reader) { return {{is_lifted(entry, object_of(entry, reader))}}; }

Formula goal(const Value& entry, TaskReader& reader) {
  const int object = object_of(entry, reader);
  const int first = reader.command(entry, "goal");
  Formula formula = closeness(entry, reader, object, 0.3, [&](int part) {
    return Signal{Kind::command, 0, first + part};
  });
  if (entry.find("above") != nullptr) formula.gate = is_lifted(entry, object);
  return formula;
}

Formula goal_orientation(const Value& entry, TaskReader& reader) {
  need_goal(entry, reader, /*with_orientation=*/true);
  return {{{{Kind::goal_rotation, 0, kernels::RotationPart::angle}, kernels::Shape::square}},
          Finish::closeness,
          number_or(entry, "width", 1, range::positive)};
}

TermType remembered(const std::string& name, int field) {
  return {
      name, {}, [=](const Value& entry, TaskReader& reader) { return Formula{{{goal_memory(entry, reader, field)}}}; }};
}

}  // namespace

std::vector<SignalType> goal_signals() {
  return {of_way_to_goal("goal_offset", Kind::goal_offset), of_way_to_goal("goal_rotation", Kind::goal_rotation),
          of_goal_memory("success", GoalMemory::reached), of_goal_memory("successes", GoalMemory::successes)};
}

std::vector<TermType> handling_rewards() {
  return {{"reach", {"link", "object", "width"}, reach},     {"lift", {"object", "above"}, lift},
          {"goal", {"object", "above", "width"}, goal},      {"goal_orientation", {"width"}, goal_orientation},
          remembered("goal_approach", GoalMemory::approach), remembered("goal_turning", GoalMemory::turning),
          remembered("success", GoalMemory::reached)};
}

}  // namespace droves::scene
