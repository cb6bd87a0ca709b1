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

  const kernels::Span pushes = task.settings.pushes.interval;
  for (int push = 1; push <= most_within_duration(pushes); ++push) {
    const std::string name = "push " + std::to_string(push) + ": ";
    add(0, push - 1, kernels::Event::time, is_wide(pushes), name + "time");
    for (int k = 0; k < 6; ++k) {
      const bool is_kick = task.settings.pushes.velocity[k] != 0;
      const char* what = is_kick ? (k < 3 ? "velocity." : "angular_velocity.") : (k < 3 ? "force." : "torque.");
      add(0, push, k, is_kick || task.settings.pushes.force[k] != 0, name + what + "xyz"[k % 3]);
    }
  }
  for (const kernels::CommandGroup& group : task.command_groups) {
    if (group.kind > kernels::CommandKind::goal) continue;
    const int kind = 1 + group.counter;
    for (int draw = 1; draw <= 1 + most_within_duration(group.interval); ++draw) {
      const std::string name = "command " + std::to_string(draw) + ": ";
      for (int i = 0; i < group.size; ++i)
        add(kind, draw, i, is_wide(task.command_ranges[group.first + i]), name + task.command_names[group.first + i]);
      add(kind, draw, kernels::Event::time, is_wide(group.interval), name + "duration");
      add(kind, draw, kernels::Event::standing, group.standing > 0, name + "moving");
      add(kind, draw, kernels::Event::heading, is_wide(group.heading), name + "heading");
    }
  }
}

}  // namespace droves
