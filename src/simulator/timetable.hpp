#pragma once

#include <algorithm>
#include <numeric>

#include "droves/simulator.hpp"
#include "kernels/study/study.hpp"
#include "kernels/study/watched_steps.hpp"
#include "scene/scene.hpp"

namespace droves {

/// What is due when under a config's control, and in which launch it is done. Times are in steps.
class Timetable {
 public:
  /// A back end that `can_watch` measures and records within a launch of the step, unless that needs a sensor.
  Timetable(const scene::Scene& scene, const kernels::Cadence& cadence, bool can_watch)
      : scene_(scene),
        cadence_(cadence),
        period_(scene.study.has_periods ? cadence.action : 0),
        follow_every_(scene.control.type == scene::Control::Type::trajectory ? scene.control.every : 0),
        measures_sensors_(std::ranges::any_of(scene.study.task.items, is_sensor, &kernels::Item::value)),
        watches_within_launch_(can_watch && !measures_sensors_ &&
                               std::ranges::none_of(scene.study.record.signals, is_sensor)) {}

  [[nodiscard]] std::int64_t end() const { return cadence_.end; }

  /// The first step after this one at which a launch must end.
  [[nodiscard]] std::int64_t next(std::int64_t step) const {
    const std::int64_t soonest =
        first_after(step, {period_, follow_every_, scene_.sensors.empty() ? 0 : cadence_.action});
    return watches_within_launch_ ? soonest
                                  : std::min(soonest, first_after(step, {cadence_.measurement, cadence_.record}));
  }

  /// For the sensors, an action is one call. They are read at its end, and at each measurement that needs them.
  [[nodiscard]] StepsAround around(std::int64_t from, std::int64_t to) const {
    if (scene_.sensors.empty()) return {};
    const std::int64_t reading = first_after(from, {cadence_.action, measures_sensors_ ? cadence_.measurement : 0});
    return {static_cast<int>(from % cadence_.action), static_cast<int>(reading - to)};
  }

  template <class Real>
  [[nodiscard]] kernels::WatchedSteps<Real> watched(const kernels::Watch<Real>* tables, std::int64_t from,
                                                    std::int64_t to) const {
    const int every = std::gcd(cadence_.measurement, cadence_.record);
    if (!watches_within_launch_ || every == 0) return {};
    const auto last = static_cast<int>(to - from);
    return {tables,
            from,
            every,
            static_cast<int>(from % every),
            to == end() ? last : kernels::none,
            is_multiple(to, period_) ? last : kernels::none};
  }

  /// What is due once the steps up to this one are taken.
  void arrive(kernels::Instant& instant) const {
    const std::int64_t step = instant.step;
    instant.begins = step == 0;
    instant.ends_action = step > 0 && is_multiple(step, period_);
    const bool is_due = cadence_.is_due(step, cadence_.measurement) || cadence_.is_due(step, cadence_.record);
    instant.watches = is_due && (!watches_within_launch_ || instant.begins || instant.ends_action);
  }

  /// What is due before the next step. Returns whether an action starts.
  bool depart(kernels::Instant& instant) const {
    instant.observes = scene_.control.acts() && is_multiple(instant.step, period_);
    instant.follows = is_multiple(instant.step, follow_every_);
    return is_multiple(instant.step, period_);
  }

 private:
  static bool is_multiple(std::int64_t step, int every) { return every > 0 && step % every == 0; }
  static bool is_sensor(const kernels::Signal& signal) { return signal.kind == kernels::SignalKind::sensor; }

  [[nodiscard]] std::int64_t first_after(std::int64_t step, std::initializer_list<int> periods) const {
    std::int64_t soonest = end();
    for (const int every : periods) {
      if (every > 0) soonest = std::min(soonest, (step / every + 1) * every);
    }
    return soonest;
  }

  const scene::Scene& scene_;
  kernels::Cadence cadence_;
  int period_, follow_every_;
  bool measures_sensors_, watches_within_launch_;
};

}  // namespace droves
