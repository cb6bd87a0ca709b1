#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "droves/simulator.hpp"
#include "simulator/plugins.hpp"
#include "simulator/steering.hpp"

namespace droves {

struct ResultColumn {
  enum class Role {
    parameter,  ///< what was drawn
    state,      ///< at the end
    metric,     ///< NaN for a first time that never came, and if the world stopped before it counted
    condition,  ///< 1 if that entry of `failure` held
    succeeded,  ///< 1 if the world succeeded; only with `success`
    failed,     ///< 1 if it failed; only with `failure` or `success`. Both are NaN if it failed numerically first
    time,       ///< at which its outcome was settled, or else the end; with `failed` [s]
    echo,       ///< a drawn number that follows from an earlier parameter
    margin,     ///< the smaller, the nearer it came to failing; only for `sampling: rare`
    note,       ///< one of those named below
  };

  static constexpr std::string_view redraws = "redraws";  ///< how often its start was drawn again
  static constexpr std::string_view failed_later = "failed_after_success";
  static constexpr std::string_view level = "level";    ///< of the search for rare failures
  static constexpr std::string_view weight = "weight";  ///< the probability that it stands for there
  /// Ends the name of a parameter whose value depends on when the outcome was settled.
  static constexpr std::string_view at_outcome = ".at_outcome";

  std::string name;
  Role role = Role::state;
  bool is_first_time = false;   ///< of a metric
  bool is_logarithmic = false;  ///< of a parameter that is log-uniform
  bool is_category = false;     ///< of one whose values are in no order

  bool operator==(const ResultColumn&) const = default;
};

/// What was recorded of one world, until it ended or stopped.
struct Trajectory {
  std::int64_t world = 0;
  std::vector<double> values;  ///< (instants, StudyBatch::trajectory_names)
};

/// The results of consecutive worlds. In an f32 study, every number is exactly a float.
struct Rows {
  std::int64_t first_world = 0;
  std::vector<std::vector<double>> columns;  ///< (columns, worlds)
  std::vector<std::uint64_t> hashes;         ///< of the bits of each final `q` and `v`
  std::vector<std::uint32_t> status;         ///< a world with a bit has an outcome that means nothing
  std::vector<Trajectory> trajectories;      ///< of those that the config's `record` names, in order
  /// The steps in which the solver stopped before its tolerance. Empty for a stored study that did not count them.
  std::vector<std::uint32_t> unsettled_steps{};

  [[nodiscard]] std::int64_t worlds() const { return std::ssize(status); }
};

struct StudyBatchSettings {
  Plugins plugins{};
  /// In the place of the config's `record`: every step of every world, with contact forces. The rows stay the same.
  bool record_everything = false;
};

/// Takes chunks of a config's worlds through its `duration`, under its `control`, and measures them. A world's row
/// depends on the config, the seed and its index, and not on the chunk. Designs such as a Latin hypercube are laid over
/// the config's own `worlds`.
class StudyBatch {
 public:
  /// Told how many steps of the chunk are done, about ten times a second. It may throw to stop the work.
  using Progress = std::function<void(std::int64_t steps_done)>;

  /// `options.worlds` is the most that a chunk will have. Throws InputError.
  StudyBatch(const Config& config, const Options& options, const StudyBatchSettings& settings = {});
  StudyBatch(StudyBatch&&) noexcept;
  StudyBatch& operator=(StudyBatch&&) noexcept;
  StudyBatch(const StudyBatch&) = delete;
  StudyBatch& operator=(const StudyBatch&) = delete;
  ~StudyBatch();

  [[nodiscard]] const Simulator& simulator() const;
  [[nodiscard]] const std::vector<ResultColumn>& columns() const;
  /// `time`, the poses under their names in `columns`, and the recorded signals.
  [[nodiscard]] const std::vector<std::string>& trajectory_names() const;

  [[nodiscard]] Controller::Provenance provenance() const;

  /// The worlds can be `steered` only if the sampling is `rare`.
  Rows run(std::int64_t first_world, std::int64_t worlds, const Progress& progress,
           const SteeredWorlds* steered = nullptr);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Has `step_with_control` make the user's code so.
void set_plugins(Simulator& simulator, Plugins plugins);

/// Those of a config's rows, without a simulator.
std::vector<ResultColumn> result_columns(const Config& config);

}  // namespace droves
