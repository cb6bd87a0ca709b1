#pragma once

#include "simulator/result_layout.hpp"
#include "simulator/task_bank.hpp"

namespace droves {

/// A scene's study on an engine's device: its tables, what it keeps for each world, and the way from that to rows.
template <class Real>
class StudyBank {
 public:
  /// Without a record it serves only the control, and measures nothing. The scene and the engine must outlive it.
  StudyBank(const scene::Scene& scene, const std::optional<scene::Record>& record, Engine<Real>& engine);

  [[nodiscard]] const kernels::Watch<Real>& tables() const { return tables_; }
  [[nodiscard]] const kernels::Watch<Real>* tables_on_device() const { return on_device_.data; }
  /// Of the controller, if there is one.
  [[nodiscard]] const TaskArrays& arrays() const { return arrays_; }
  [[nodiscard]] const Array& observations() const { return arrays_.observations.at(0); }

  /// Starts a chunk of worlds in the engine, and makes room for the trajectories of those that are recorded.
  void begin(std::int64_t first_world, std::int64_t worlds, std::uint64_t seed, const SteeredWorlds* steered = nullptr);
  /// The results of that chunk.
  [[nodiscard]] Rows rows() const;

 private:
  void make_room_for_records();
  [[nodiscard]] kernels::Steering place(const SteeredWorlds& steered);
  [[nodiscard]] double metric(int m, double tally, const kernels::StudyState& state) const;
  [[nodiscard]] std::vector<Trajectory> trajectories(std::span<const kernels::StudyState> states) const;
  [[nodiscard]] double seconds(double steps) const { return static_cast<Real>(steps * scene_.timestep); }

  const scene::Scene& scene_;
  Engine<Real>& engine_;
  Storage storage_;
  scene::Record record_;
  TaskArrays arrays_;
  kernels::Watch<Real> tables_;
  kernels::Table<kernels::Watch<Real>> on_device_;
  Array states_, tallies_, commands_, redraws_, slots_, records_, steered_numbers_, steered_keys_;
  std::uint32_t* event_counts_ = nullptr;
  std::int64_t first_world_ = 0;
  std::int64_t worlds_ = 0;
  std::vector<std::int64_t> recorded_worlds_;
};

}  // namespace droves
