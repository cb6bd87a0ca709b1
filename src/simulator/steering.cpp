#include "simulator/steering.hpp"

#include <set>

#include "kernels/task/task.hpp"

namespace droves {

SteeredDimensions::SteeredDimensions(const scene::Scene& scene) {
  using Events = kernels::SteeredEvents;
  std::set<std::uint32_t> streams;
  for (const scene::Draw& draw : scene.draws) {
    if (streams.insert(draw.stream).second) names.push_back(draw.group.empty() ? draw.name : draw.group);
  }

  const scene::Task& task = scene.study.task;
  of_events.resize(std::size_t{Events::kinds} * Events::most * Events::numbers, kernels::none);
  const auto add = [&](int kind, int count, int index, bool varies, const std::string& name) {
    if (!varies || count >= Events::most) return;
    of_events[(kind * Events::most + count) * Events::numbers + index] = static_cast<int>(names.size());
    names.push_back(name);
  };
  const auto is_wide = [](kernels::Span span) { return span.low < span.high; };
  const auto most_within_duration = [&](kernels::Span interval) {
    const double shortest = std::max(std::round(interval.low), 1.0) * task.settings.step_duration;
    return interval.high == 0 ? 0 : static_cast<int>(std::min<double>(scene.duration / shortest, Events::most));
  };

  const kernels::Span pushes = task.settings.push_interval;
  for (int push = 1; push <= most_within_duration(pushes); ++push) {
    const std::string name = "push " + std::to_string(push) + ": ";
    add(0, push - 1, 6, is_wide(pushes), name + "time");
    for (int k = 0; k < 6; ++k)
      add(0, push, k, task.settings.push[k] != 0, name + (k < 3 ? "velocity." : "angular_velocity.") + "xyz"[k % 3]);
  }
  for (int g = 0; g < std::ssize(task.command_groups); ++g) {
    const kernels::CommandGroup& group = task.command_groups[g];
    const int extra = static_cast<int>(task.command_ranges.size()) + 3 * g;
    for (int draw = 1; draw <= 1 + most_within_duration(group.interval); ++draw) {
      const std::string name = "command " + std::to_string(draw) + ": ";
      for (int i = group.first; i < group.first + group.size; ++i)
        add(1 + g, draw, i, is_wide(task.command_ranges[i]), name + task.command_names[i]);
      add(1 + g, draw, extra, is_wide(group.interval), name + "duration");
      add(1 + g, draw, extra + 1, group.standing > 0, name + "moving");
      add(1 + g, draw, extra + 2, is_wide(group.heading), name + "heading");
    }
  }
}

}  // namespace droves
