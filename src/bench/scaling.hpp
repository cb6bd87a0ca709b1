#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "study/run.hpp"

// How a study's speed grows with threads, ranks and the batch. What is timed is the simulating of a chunk.
namespace droves::bench {

struct ScalingPoint {
  double count = 0;         ///< of threads or ranks; of a batch, its size over the first one's
  std::int64_t worlds = 0;  ///< of all threads or ranks together
  double seconds = 0;
  double launch_seconds = 0;  ///< what ranks took besides: to start, load the config, warm up and end
};

struct ScalingSeries {
  enum class Law {
    amdahl,    ///< for the same work at each point
    gustafson  ///< for work that grows with the count
  };

  std::string over;  ///< `threads`, `ranks` or `batch`
  Law law = Law::amdahl;
  std::string device;
  std::vector<ScalingPoint> points{};  ///< the first has the count 1

  /// The worlds per second at a point, over those at the first.
  [[nodiscard]] double speedup(const ScalingPoint& point) const;
  [[nodiscard]] double efficiency(const ScalingPoint& point) const;
  /// With which the law fits best. Nothing if there is only one point.
  [[nodiscard]] std::optional<double> serial_fraction() const;
};

struct Scaling {
  int physical_cores = 0;
  int logical_processors = 0;
  std::int64_t steps = 0;  ///< of each world
  std::vector<ScalingSeries> series{};
};

struct ScalingSettings {
  Options options;  ///< its `threads` is the most threads and ranks; by default one for each physical core
  std::vector<std::int64_t> batches;  ///< the largest is the fixed batch; by default they follow from `seconds`
  double seconds = 30;                ///< for all of it, roughly
  int repeats = 1;
  bool over_threads = true;
  bool over_ranks = true;
  bool over_batches = true;
  /// Starts so many ranks that call `time_on_ranks`, and returns what that gave.
  std::function<std::vector<double>(int ranks, const std::string& device, const std::vector<std::int64_t>& batches)>
      launch;
};

Scaling measure_scaling(const Config& config, const ScalingSettings& settings, const study::Hooks& hooks);

/// For each batch, the seconds that the slowest rank takes for its share, on one thread.
std::vector<double> time_on_ranks(const Config& config, const ScalingSettings& settings, const study::Hooks& hooks);

}  // namespace droves::bench
