#include <cmath>

#include "base/messages.hpp"
#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

using kernels::JointPart;
using kernels::none;
using kernels::Signal;
using Kind = kernels::SignalKind;

void need_motion(const Value& entry, const TaskReader& reader) {
  if (!reader.task.motion) entry.fail("needs a reference; add `motion` to task.commands");
}

/// In actions.
std::vector<int> read_ahead(const Value& entry, const TaskReader& reader) {
  constexpr Range horizon{0, 100, "from 0 to 100 s"};
  need_motion(entry, reader);
  const Value* given = entry.find("ahead");
  if (given == nullptr) return {0};
  std::vector<int> ahead;
  for (const Value& time : one_or_many(*given)) ahead.push_back(reader.actions_in(time.as_number(horizon)));
  if (ahead.empty()) given->fail("is empty, expected times such as [0, 0.1]");
  return ahead;
}

std::string label_at(const std::vector<int>& ahead, std::size_t i, const std::string& label) {
  return ahead.size() == 1 ? label : std::to_string(i) + (label.empty() ? "" : ".") + label;
}

SignalType of_reference_joints(const std::string& name, Kind kind, int part) {
  return {name, {"joints", "ahead"}, [=](const Value& entry, TaskReader& reader) {
            Signals signals{.count_from_rest = kind == Kind::reference_joint && part == JointPart::position,
                            .ahead = read_ahead(entry, reader)};
            for (std::size_t i = 0; i < signals.ahead.size(); ++i) {
              for (const int joint : reader.joints(entry)) {
                if (reader.tree_of_joint(joint) != reader.task.tree)
                  entry.fail("has " + quote(reader.joint_name(joint)) + ", which is no joint of the task's robot");
                signals.list.push_back({kind, joint, part, signals.ahead[i]});
                signals.joints.push_back(joint);
                signals.labels.push_back(label_at(signals.ahead, i, reader.joint_name(joint)));
              }
            }
            return signals;
          }};
}

enum class Usual { anchor, scored };

/// The places among the tracked links of the entry's `links`.
std::vector<int> tracked_places(const Value& entry, const TaskReader& reader, Usual usual) {
  need_motion(entry, reader);
  const std::vector<int>& tracked = reader.task.tracked_links;
  const std::vector<int> otherwise = usual == Usual::anchor
                                         ? std::vector{tracked[reader.task.settings.motion.anchor]}
                                         : std::vector(tracked.begin(), tracked.begin() + reader.task.scored_links);
  std::vector<int> places;
  for (const int link : reader.links(entry, otherwise)) {
    places.push_back(static_cast<int>(std::ranges::find(tracked, link) - tracked.begin()));
    if (places.back() == std::ssize(tracked))
      entry.fail("has " + quote(reader.link_name(link)) + ", which is not among the motion's `links`");
  }
  return places;
}

bool is_rotation(Kind kind) {
  return kind == Kind::reference_orientation || kind == Kind::orientation_error ||
         kind == Kind::relative_orientation_error;
}

/// By default in the anchor's frame.
SignalType of_reference_links(const std::string& name, Kind kind, Usual usual) {
  const Names keys = Names{"links", "frame", "parts", "ahead"} + (is_rotation(kind) ? Names{"as"} : Names{});
  return {name, keys, [=](const Value& entry, TaskReader& reader) {
            const std::vector<int>& tracked = reader.task.tracked_links;
            const std::vector<int> places = tracked_places(entry, reader, usual);
            const Value* frame = entry.find("frame");
            Signals signals{.frame = frame != nullptr ? reader.pick_link_or(*frame, "world")
                                                      : tracked[reader.task.settings.motion.anchor],
                            .ahead = read_ahead(entry, reader)};
            for (const int place : places) signals.links.push_back(tracked[place]);
            const std::vector<NamedPart> parts = is_rotation(kind) ? rotation_parts(entry) : vector_parts(entry);
            for (std::size_t i = 0; i < signals.ahead.size(); ++i) {
              for (const int place : places) {
                for (const NamedPart& part : parts) {
                  const int subject = signals.ahead[i] * static_cast<int>(tracked.size()) + place;
                  signals.list.push_back({kind, subject, part.index, *signals.frame});
                  signals.labels.push_back(
                      label_at(signals.ahead, i, label_of(reader, signals.links, tracked[place], parts, part)));
                }
              }
            }
            return signals;
          }};
}

Signals read_time_left(const Value& entry, TaskReader& reader) {
  need_motion(entry, reader);
  return {{{Kind::motion_left}}};
}

/// exp(-the mean over the links of the squared error / width^2).
TermType link_tracking(const std::string& name, Kind kind, Usual usual, double width) {
  return {name, {"links", "width"}, [=](const Value& entry, TaskReader& reader) {
            std::vector<Signal> errors;
            for (const int place : tracked_places(entry, reader, usual))
              errors.push_back({kind, place, is_rotation(kind) ? kernels::RotationPart::angle : kernels::length_part});
            return mean_gaussian(each(errors, kernels::Shape::square).items, entry, reader, {}, width);
          }};
}

TermType joint_tracking(const std::string& name, int part, double width) {
  return {name, {"joints", "width"}, [=](const Value& entry, TaskReader& reader) {
            const Signals errors = of_reference_joints(name, Kind::joint_error, part).read(entry, reader);
            return mean_gaussian(each(errors.list, kernels::Shape::square).items, entry, reader, errors.joints, width);
          }};
}

/// Whether a part of any link's error is beyond the entry's `beyond`.
TermType straying(const std::string& name, Kind kind, int part, double bound) {
  return {name, {"links", "beyond"}, [=](const Value& entry, TaskReader& reader) {
            const double most = number_or(entry, "beyond", bound, range::positive);
            Formula formula;
            for (const int place : tracked_places(entry, reader, Usual::anchor))
              formula.items.push_back(outside({kind, place, part, none}, -most, most));
            return formula;
          }};
}

}  // namespace

std::vector<SignalType> motion_signals() {
  return {of_reference_joints("reference_joint_position", Kind::reference_joint, JointPart::position),
          of_reference_joints("reference_joint_velocity", Kind::reference_joint, JointPart::velocity),
          of_reference_joints("joint_position_error", Kind::joint_error, JointPart::position),
          of_reference_joints("joint_velocity_error", Kind::joint_error, JointPart::velocity),
          of_reference_links("reference_position", Kind::reference_position, Usual::anchor),
          of_reference_links("reference_orientation", Kind::reference_orientation, Usual::anchor),
          of_reference_links("reference_linear_velocity", Kind::reference_linear_velocity, Usual::anchor),
          of_reference_links("reference_angular_velocity", Kind::reference_angular_velocity, Usual::anchor),
          of_reference_links("position_error", Kind::position_error, Usual::scored),
          of_reference_links("orientation_error", Kind::orientation_error, Usual::scored),
          of_reference_links("relative_position_error", Kind::relative_position_error, Usual::scored),
          of_reference_links("relative_orientation_error", Kind::relative_orientation_error, Usual::scored),
          of_reference_links("linear_velocity_error", Kind::linear_velocity_error, Usual::scored),
          of_reference_links("angular_velocity_error", Kind::angular_velocity_error, Usual::scored),
          {"motion_left", {}, read_time_left}};
}

std::vector<TermType> motion_rewards() {
  return {link_tracking("anchor_position", Kind::position_error, Usual::anchor, 0.3),
          link_tracking("anchor_orientation", Kind::orientation_error, Usual::anchor, 0.4),
          link_tracking("motion_position", Kind::relative_position_error, Usual::scored, 0.3),
          link_tracking("motion_orientation", Kind::relative_orientation_error, Usual::scored, 0.4),
          link_tracking("motion_linear_velocity", Kind::linear_velocity_error, Usual::scored, 1),
          link_tracking("motion_angular_velocity", Kind::angular_velocity_error, Usual::scored, 3.14),
          joint_tracking("motion_joint_position", JointPart::position, 0.3),
          joint_tracking("motion_joint_velocity", JointPart::velocity, 3)};
}

std::vector<TermType> motion_terminations() {
  return {straying("motion_height", Kind::position_error, 2, 0.25),
          straying("motion_distance", Kind::position_error, kernels::length_part, 0.5),
          straying("motion_tilt", Kind::gravity_error, 2, 0.8)};
}

}  // namespace droves::scene
