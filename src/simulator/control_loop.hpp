#pragma once

#include "simulator/plugins.hpp"
#include "simulator/study_bank.hpp"
#include "simulator/timetable.hpp"

namespace droves {

/// Steps an engine's worlds under their config's control and task, and in a study measures and records them. What it
/// keeps for a world is no part of the engine's state.
template <class Real>
class ControlLoop {
 public:
  /// Only a study has a `record`. The engine must outlive it, as must its `simulator`, which custom terms are given.
  /// Throws InputError.
  ControlLoop(Config config, std::optional<scene::Record> record, Engine<Real>& engine, const Plugins& plugins,
              int threads, Simulator* simulator = nullptr);

  [[nodiscard]] StudyBank<Real>& bank() { return bank_; }
  [[nodiscard]] Controller::Provenance provenance() const;
  [[nodiscard]] std::int64_t step() const { return step_; }

  /// Follows a reset of all the engine's worlds.
  void begin();
  /// Follows a reset of those that a mask on the device chooses. They get their first action when the others get their
  /// next.
  void begin(const Array& mask);
  void advance(std::int64_t steps);

 private:
  [[nodiscard]] Timetable timetable() const;
  void attend(const Timetable& timetable, bool arrives, bool departs);
  /// The work of an instant, with the custom terms between its parts.
  void run(kernels::Instant instant);
  void call(scene::CustomTerm::Role role) const;

  Config config_;
  Engine<Real>& engine_;
  bool is_study_;
  StudyBank<Real> bank_;
  std::unique_ptr<Controller> controller_;
  std::unique_ptr<UserFunctions> functions_;
  Array actions_;
  std::int64_t step_ = 0;
};

}  // namespace droves
