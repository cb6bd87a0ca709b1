#include "base/messages.hpp"
#include "task/reader.hpp"

namespace droves::scene {
namespace {

/// Returns whether the entry has either key.
bool read_six(const Value& entry, const char* linear, const char* angular, std::span<double> parts) {
  const Value* first = entry.find(linear);
  const Value* second = entry.find(angular);
  if (first != nullptr) first->read_vector({"x", "y", "z"}, range::not_negative, parts.first(3));
  if (second != nullptr) second->read_vector({"x", "y", "z"}, range::not_negative, parts.last(3));
  return first != nullptr || second != nullptr;
}

/// A change of velocity moves a whole tree, so it is for a link that is no part of another's.
void expect_free(const Value& entry, const TaskReader& reader, int link) {
  const bool is_base = entry.find("links") == nullptr;
  const bool floats = reader.scene.trees[reader.tree_of_link(link)].floating;
  if (is_base && (!floats || reader.tree_of_link(link) != reader.task.tree))
    entry.fail("need a robot with a floating base, or else `links`");
  if (is_base || (floats && reader.joints_carrying(link).empty())) return;
  entry.fail("cannot change the velocity of " + quote(reader.link_name(link)) +
             ", which is no free body or floating base; give a `force` instead");
}

}  // namespace

void read_pushes(const Value& entry, TaskReader& reader) {
  entry.allow_keys({"every", "links", "velocity", "angular_velocity", "force", "torque", "duration", "scale"});
  Task& task = reader.task;
  kernels::Pushes& pushes = task.settings.pushes;
  task.pushed_links = reader.links(entry, {reader.base()});
  const bool has_velocity = read_six(entry, "velocity", "angular_velocity", pushes.velocity);
  if (read_six(entry, "force", "torque", pushes.force)) {
    pushes.duration = std::max(reader.actions_in(number_or(entry, "duration", 0.1, range::positive)), 1);
    pushes.timer = task.settings.timers++;
  } else if (const Value* duration = entry.find("duration")) {
    duration->fail("is that of a `force` or a `torque`, and there is neither");
  }
  for (const int link : task.pushed_links) {
    if (has_velocity || pushes.duration == 0) expect_free(entry, reader, link);
  }
  required(entry, "every");
  pushes.interval = read_interval(entry, task);

  const std::vector<Draw>& draws = reader.scene.draws;
  const auto drawn = std::ranges::find(draws, Quantity{Field::push_scale}, &Draw::quantity);
  if (drawn != draws.end()) {
    pushes.scale = static_cast<int>(drawn - draws.begin());
    return;
  }
  for (double& part : pushes.velocity) part *= reader.scene.push_scale.value();
  for (double& part : pushes.force) part *= reader.scene.push_scale.value();
}

}  // namespace droves::scene
