#pragma once

#include "simulator/result_layout.hpp"
#include "simulator/task_bank.hpp"

namespace droves {

/// A scene's study in an engine's memory: its tables, what it keeps for each world, and the way from that to rows.
template <class Real>
class StudyBank {
 public:
  /// The scene and the engine must outlive it.
  StudyBank(const scene::Scene& scene, scene::Record record, Engine<Real>& engine);

  [[nodiscard]] const kernels::Task<Real>& task() const { return task_; }
  [[nodiscard]] const kernels::Study<Real>& study() const { return study_; }
  [[nodiscard]] const scene::Record& record() const { return record_; }
  /// Of the controller, if there is one.
  [[nodiscard]] const Array& observations() const { return arrays_.observations.at(0); }

  /// Makes room for the trajectories of those among a chunk's worlds that are recorded.
  void begin(std::int64_t first_world, std::int64_t worlds);
  /// The results of that chunk.
  [[nodiscard]] Rows rows() const;

 private:
  [[nodiscard]] double metric(int m, double tally, const kernels::StudyState& state) const;
  [[nodiscard]] std::vector<Trajectory> trajectories(std::span<const kernels::StudyState> states) const;
  [[nodiscard]] double seconds(double steps) const { return static_cast<Real>(steps * scene_.timestep); }

  const scene::Scene& scene_;
  Engine<Real>& engine_;
  scene::Record record_;
  std::vector<ResultSource> sources_;
  TaskArrays arrays_;
  kernels::Task<Real> task_;
  kernels::Study<Real> study_;
  Array states_, tallies_, slots_, records_;
  std::int64_t first_world_ = 0;
  std::int64_t worlds_ = 0;
  std::vector<std::int64_t> recorded_worlds_;
};

}  // namespace droves
