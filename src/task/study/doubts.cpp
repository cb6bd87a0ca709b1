// What a config says but can hardly mean.

#include <numbers>

#include "base/messages.hpp"
#include "task/study/sections.hpp"

namespace droves::scene {
namespace {

constexpr const char* in_radians = "; angles are in radians";

std::string limits_of(int joint, const TaskReader& reader) {
  return "the limits of " + quote(reader.joint_name(joint)) + ", " + short_text(reader.joint(joint).lower) + " to " +
         short_text(reader.joint(joint).upper);
}

/// A target somewhat beyond a limit is an ordinary way to press against it.
bool is_far_beyond_limits(const Joint& joint, double target) {
  const double excess = std::max(joint.lower - target, target - joint.upper);
  return excess > (joint.kind == JointKind::prismatic ? 2 * (joint.upper - joint.lower) : std::numbers::pi / 2);
}

void check_targets(const Value& control, const TaskReader& reader, Warnings& warnings) {
  const Control& given = reader.scene.control;
  const auto doubt = [&](const std::string& place, const std::string& what, int joint, double target) {
    if (!is_far_beyond_limits(reader.joint(joint), target)) return false;
    warn(warnings, place,
         what + " " + short_text(target) + ", far beyond " + limits_of(joint, reader) +
             (reader.joint(joint).kind == JointKind::prismatic ? "; lengths are in metres" : in_radians));
    return true;
  };
  for (std::size_t i = 0; i < given.commands.size(); ++i) {
    const auto [joint, command] = given.columns[i % given.columns.size()];
    if (command == kernels::JointCommand::target &&
        doubt(given.file.string(), "has the target", joint, given.commands[i]))
      break;
  }
  for (int joint = 0; joint < std::ssize(reader.joint_parts()); ++joint) {
    const std::optional<double> rest = reader.joint(joint).rest;
    if (rest && doubt(reader.scene.file, "a `rest` is", joint, *rest)) break;
    const bool is_wild = given.type == Control::Type::random && given.scale > 2 * std::numbers::pi;
    if (is_wild && doubt(control.place, "random targets reach", joint, reader.rest(joint) + given.scale)) break;
  }
}

void check_bounds_on_joints(const TaskReader& reader, Study& study) {
  const Task& task = reader.task;
  for (int c = 0; c < task.settings.terminations; ++c) {
    const auto items = std::span(task.items).subspan(task.terms[c].first_item + 1, task.terms[c].items - 1);
    const bool holds_within = task.terms[c].finish == kernels::Finish::negation;
    const auto is_out_of_reach = [&](const kernels::Item& item) {
      if (item.value.kind != kernels::SignalKind::joint_position) return false;
      const Joint& joint = reader.joint(item.value.subject);
      if (holds_within) return item.low > joint.upper || item.high < joint.lower;
      return item.low < joint.lower && item.high > joint.upper && is_far_beyond_limits(joint, item.low) &&
             is_far_beyond_limits(joint, item.high);
    };
    if (!std::ranges::all_of(items, is_out_of_reach)) continue;
    warn(study.warnings, study.condition_places[c],
         quote(task.termination_names[c]) + " can never hold within " + limits_of(items.front().value.subject, reader) +
             in_radians);
  }
}

void check_ground(const Value& config, const Scene& scene, Study& study) {
  const auto is_something_to_land_on = [](const Tree& tree) {
    return !tree.floating && std::ranges::any_of(tree.links, [](const Link& link) { return !link.shapes.empty(); });
  };
  if (config.find("ground") != nullptr || scene.ground || scene.gravity.isZero() ||
      std::ranges::any_of(scene.trees, is_something_to_land_on))
    return;
  for (const Tree& tree : scene.trees) {
    if (!tree.floating || tree.gravity_compensation == 1) continue;
    warn(study.warnings, scene.file,
         "there is no ground, so " + quote(tree.name) +
             " falls for ever; add `ground: {}`, or `ground: false` if that is meant");
    return;
  }
}

}  // namespace

void note_doubts(const Value& config, const Value& control, const TaskReader& reader, Study& study,
                 Warnings& warnings) {
  check_targets(control, reader, warnings);
  check_bounds_on_joints(reader, study);
  check_ground(config, reader.scene, study);
}

}  // namespace droves::scene
