#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "base/stopwatch.hpp"
#include "droves/simulator.hpp"

namespace droves::bench {

/// The speed of one batch, and evidence that it did the work. Rates count the steps of all worlds together.
struct Benchmark {
  std::string device;
  Precision precision = Precision::f32;
  std::int64_t worlds = 0;
  std::int64_t steps = 0;  ///< of each world, in one repeat
  int repeats = 0;
  double steps_per_second = 0;  ///< the median of the repeats
  double min_steps_per_second = 0;
  double max_steps_per_second = 0;
  std::int64_t failed_worlds = 0;  ///< the most in any episode
  /// Of the first free body after the first episode, over the worlds without a status bit [m].
  std::optional<double> mean_base_height;
  std::uint64_t state_hash = 0;  ///< of `q` and `v` after the first episode
  std::size_t bytes_per_world = 0;
  double seconds_to_first_step = 0;
};

/// Runs the config's duration once to warm up and then `repeats` times against the clock, each after a reset.
/// There is a launch for each control period, as in a training loop. `simulator` must not have been stepped.
/// `seconds_to_first_step` is read off `since_start`.
Benchmark benchmark(Simulator& simulator, int repeats, const Stopwatch& since_start);

}  // namespace droves::bench
