#pragma once

#include <algorithm>

#include "droves/simulator.hpp"
#include "kernels/study/study.hpp"
#include "scene/scene.hpp"

namespace droves {

/// What is due when in a study. Times are in steps.
class Timetable {
 public:
  /// A `record_every` of 0 is never.
  Timetable(const scene::Scene& scene, int record_every)
      : scene_(scene),
        end_(scene.steps_in(scene.duration)),
        period_(scene.study.has_periods ? scene.study.task.settings.steps_per_action : 0),
        measure_every_(scene.study.gauges.empty() ? 0 : scene.study.measure_every),
        follow_every_(scene.control.type == scene::Control::Type::trajectory ? scene.control.every : 0),
        record_every_(record_every) {}

  [[nodiscard]] std::int64_t end() const { return end_; }
  [[nodiscard]] bool starts_action(std::int64_t step) const { return is_due(step, period_) && step < end_; }

  /// The first step after this one at which anything is due.
  [[nodiscard]] std::int64_t next(std::int64_t step) const {
    std::int64_t soonest = end_;
    for (const int every :
         {period_, measure_every_, follow_every_, record_every_, scene_.sensors.empty() ? 0 : window()}) {
      if (every > 0) soonest = std::min(soonest, (step / every + 1) * every);
    }
    return soonest;
  }

  /// Sensors are read once in an action, or without actions, at each measurement.
  [[nodiscard]] StepsAround around(std::int64_t from, std::int64_t to) const {
    if (scene_.sensors.empty()) return {};
    const std::int64_t start = from / window() * window();
    return {static_cast<int>(from - start), static_cast<int>(std::min(start + window(), end_) - to)};
  }

  /// Nothing if nothing is due.
  [[nodiscard]] std::optional<kernels::Instant> instant(std::int64_t step) const {
    kernels::Instant due{.step = step,
                         .time = static_cast<double>(step) * scene_.timestep,
                         .action_time = static_cast<double>((step + window() - 1) % window() + 1) * scene_.timestep,
                         .ends_action = step > 0 && is_due(step, period_),
                         .measures = measure_every_ > 0 && (is_due(step, measure_every_) || step == end_),
                         .records = record_every_ > 0 && (is_due(step, record_every_) || step == end_),
                         .observes = scene_.control.acts() && starts_action(step)};
    if (is_due(step, follow_every_) && step < end_) find_row(due);
    if (step == 0 || due.ends_action || due.measures || due.records || due.row != kernels::none) return due;
    return std::nullopt;
  }

 private:
  static bool is_due(std::int64_t step, int every) { return every > 0 && step % every == 0; }
  [[nodiscard]] int window() const { return scene_.study.task.settings.steps_per_action; }

  /// Before its first time and after its last, a trajectory stands still.
  void find_row(kernels::Instant& instant) const {
    const std::vector<double>& times = scene_.control.times;
    const double time = instant.time;
    const auto later = std::ranges::upper_bound(times, time + 1e-6 * scene_.timestep);  // for rounding in either
    instant.row = static_cast<int>(std::max<std::ptrdiff_t>(later - times.begin() - 1, 0));
    if (!scene_.control.interpolates || later == times.begin() || later == times.end()) return;
    instant.share = std::max((time - later[-1]) / (*later - later[-1]), 0.0);
  }

  const scene::Scene& scene_;
  std::int64_t end_;
  int period_, measure_every_, follow_every_, record_every_;
};

}  // namespace droves
