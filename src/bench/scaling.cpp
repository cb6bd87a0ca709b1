#include "bench/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "backend/choose_device.hpp"
#include "backend/cuda/runtime.hpp"
#include "base/numbers.hpp"
#include "base/stopwatch.hpp"
#include "bench/median.hpp"
#include "machine/machine.hpp"
#include "study/ranks.hpp"

namespace droves::bench {
namespace {

using Law = ScalingSeries::Law;

struct WarmEnough {};

/// Takes the first steps, which start the threads, touch the memory and load the GPU's code.
void warm_up(StudyBatch& batch) {
  constexpr double seconds = 0.02;
  const Stopwatch watch;
  try {
    batch.run(0, batch.simulator().worlds(), [&](std::int64_t /*steps*/) {
      if (watch.seconds() > seconds) throw WarmEnough();
    });
  } catch (const WarmEnough&) {
  }
}

double time_chunk(StudyBatch& batch, study::WorldRange worlds) {
  const Stopwatch watch;
  if (worlds.count > 0) batch.run(worlds.first, worlds.count, {});
  return watch.seconds();
}

double median_of(int repeats, const std::function<double()>& measure) {
  std::vector<double> values(repeats);
  std::ranges::generate(values, measure);
  return median(std::move(values));
}

/// 1, 2, 4, ... and `most`.
std::vector<int> counts_up_to(int most) {
  std::vector<int> counts;
  for (int count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

class Bench {
 public:
  Bench(const Config& config, const ScalingSettings& settings, const study::Hooks& hooks)
      : config_(config),
        settings_(settings),
        hooks_(hooks),
        on_gpus_(settings.options.device.starts_with("cuda")),
        most_(settings.options.threads > 0 ? settings.options.threads : physical_cores()) {}

  std::vector<ScalingSeries> measure() {
    const bool over_threads = settings_.over_threads && !on_gpus_;
    const int kinds = static_cast<int>(over_threads) + static_cast<int>(settings_.over_ranks);
    // What is left over is for loading and for starting ranks.
    const double batch_seconds = settings_.seconds * (kinds == 0 ? 0.8 : 0.12);
    if (on_gpus_) {
      choose_device(settings_.options.device);
      most_ = backend::cuda::gpu_count();
    }
    if (kinds > 0) each_ = worlds_for_each(settings_.seconds * (settings_.over_batches ? 0.68 : 0.8) / kinds);
    if (over_threads) over_counts("threads", [&](int count) { return on_threads(count); });
    if (settings_.over_ranks) over_counts("ranks", [&](int count) { return on_ranks(count); });
    if (settings_.over_batches) over_batches(batch_seconds);
    return series_;
  }

 private:
  using Points = std::pair<ScalingPoint, ScalingPoint>;  ///< of the fixed batch and of the growing one

  [[nodiscard]] Options options_with(const std::string& device, int threads) const {
    Options options = settings_.options;
    options.device = device;
    options.threads = threads;
    return options;
  }

  [[nodiscard]] std::string worker_device() const { return on_gpus_ ? "cuda" : "cpu"; }

  double time_batch(const Options& options, std::int64_t worlds) {
    StudyBatch batch = study::make_batch(config_, options, worlds, hooks_);
    device_ = batch.simulator().device_name();
    warm_up(batch);
    return median_of(settings_.repeats, [&] { return time_chunk(batch, {0, worlds}); });
  }

  /// The worlds for one thread or rank at the most of them, such that both series take `seconds`.
  std::int64_t worlds_for_each(double seconds) {
    if (!settings_.batches.empty()) return std::max<std::int64_t>(std::ranges::max(settings_.batches) / most_, 1);
    double turns = 0;  // of that many worlds, one after another
    for (const int count : counts_up_to(most_)) turns += static_cast<double>(most_) / count + (count < most_ ? 1 : 0);
    const double turn_seconds = seconds / turns / settings_.repeats;
    const Options options = options_with(worker_device(), 1);
    const std::int64_t largest = study::largest_chunk(config_, options);
    for (std::int64_t worlds = on_gpus_ ? largest / 4 + 1 : 1;; worlds *= 4) {
      const double taken = time_batch(options, worlds);
      if (taken < turn_seconds / 10 && worlds < largest) continue;
      const std::int64_t fitting = std::llround(static_cast<double>(worlds) * turn_seconds / taken);
      return std::clamp<std::int64_t>(fitting, 1, on_gpus_ ? largest / most_ : largest * 16);
    }
  }

  [[nodiscard]] std::vector<std::int64_t> batches_for(int count) const {
    return count < most_ ? std::vector{each_ * most_, each_ * count} : std::vector{each_ * most_};
  }

  [[nodiscard]] Points points_of(int count, const std::vector<double>& seconds, double launch_seconds) const {
    const auto workers = static_cast<double>(count);
    return {{workers, each_ * most_, seconds.front(), launch_seconds},
            {workers, each_ * count, seconds.back(), launch_seconds}};
  }

  Points on_threads(int count) {
    std::vector<double> seconds;
    for (const std::int64_t worlds : batches_for(count))
      seconds.push_back(time_batch(options_with("cpu", count), worlds));
    return points_of(count, seconds, 0);
  }

  Points on_ranks(int count) {
    const Stopwatch watch;
    const std::vector<double> seconds = settings_.launch(count, worker_device(), batches_for(count));
    double besides = watch.seconds();
    for (const double each : seconds) besides -= each * settings_.repeats;
    return points_of(count, seconds, besides);
  }

  void over_counts(const std::string& over, const std::function<Points(int)>& measure) {
    ScalingSeries fixed{over, Law::amdahl, worker_device()};
    ScalingSeries growing{over, Law::gustafson, worker_device()};
    for (const int count : counts_up_to(most_)) {
      const Points points = measure(count);
      fixed.points.push_back(points.first);
      growing.points.push_back(points.second);
    }
    series_.insert(series_.end(), {fixed, growing});
  }

  /// A fixed number of worlds, taken so many at a time, is the case that Amdahl's law describes.
  void over_batches(double seconds) {
    const Options& options = settings_.options;
    const bool on_gpu = choose_device(options.device).kind == Device::Kind::cuda;
    const std::int64_t largest = study::largest_chunk(config_, options);
    std::vector<std::int64_t> batches = settings_.batches;
    std::ranges::sort(batches);
    for (std::int64_t worlds = on_gpu ? 256 : 1; settings_.batches.empty(); worlds *= 4) {
      batches.push_back(std::min(worlds, largest));
      if (worlds >= largest) break;
    }

    ScalingSeries series{"batch", Law::amdahl, ""};
    const Stopwatch watch;
    for (const std::int64_t worlds : batches) {
      const double taken = time_batch(options, worlds);
      series.points.push_back({static_cast<double>(worlds) / static_cast<double>(batches.front()), worlds, taken});
      if (settings_.batches.empty() && watch.seconds() + 4 * taken * settings_.repeats > seconds) break;
    }
    series.device = device_;
    series_.push_back(series);
  }

  const Config& config_;
  const ScalingSettings& settings_;
  const study::Hooks& hooks_;
  bool on_gpus_;  ///< ranks have a GPU each, and threads mean nothing
  int most_;      ///< threads or ranks
  std::int64_t each_ = 1;
  std::string device_;  ///< of the last batch
  std::vector<ScalingSeries> series_;
};

}  // namespace

double ScalingSeries::speedup(const ScalingPoint& point) const {
  const ScalingPoint& first = points.front();
  return static_cast<double>(point.worlds) / point.seconds / (static_cast<double>(first.worlds) / first.seconds);
}

double ScalingSeries::efficiency(const ScalingPoint& point) const { return speedup(point) / point.count; }

// With the count p, the speed-up S and the serial fraction s, each law is a line y = s x through the origin:
//   Amdahl     S = 1 / (s + (1 - s) / p)   so   1 / S - 1 / p = s (1 - 1 / p)
//   Gustafson  S = s + (1 - s) p           so   p - S = s (p - 1)
std::optional<double> ScalingSeries::serial_fraction() const {
  double xy = 0;
  double xx = 0;
  for (const ScalingPoint& point : points) {
    const double p = point.count;
    const double x = law == Law::amdahl ? 1 - 1 / p : p - 1;
    xy += x * (law == Law::amdahl ? 1 / speedup(point) - 1 / p : p - speedup(point));
    xx += x * x;
  }
  return xx > 0 ? std::optional(xy / xx) : std::nullopt;
}

Scaling measure_scaling(const Config& config, const ScalingSettings& settings, const study::Hooks& hooks) {
  return {physical_cores(), static_cast<int>(allowed_processors().size()), config.steps(),
          Bench(config, settings, hooks).measure()};
}

std::vector<double> time_on_ranks(const Config& config, const ScalingSettings& settings, const study::Hooks& hooks) {
  const study::Ranks ranks = study::Ranks::launched();
  Options options = ranks.placed(settings.options);
  options.threads = 1;
  std::vector<double> seconds;
  for (const std::int64_t worlds : settings.batches) {
    const study::WorldRange own = study::Shard{ranks.rank(), ranks.size()}.of(worlds);
    std::optional<StudyBatch> batch;
    ranks.together([&] {
      warm_up(batch.emplace(study::make_batch(config, options, std::max<std::int64_t>(own.count, 1), hooks)));
      return std::string();
    });
    seconds.push_back(median_of(settings.repeats, [&] {
      double slowest = 0;
      for (const std::string& taken : ranks.together([&] { return exact_text(time_chunk(*batch, own)); })) {
        slowest = std::max(slowest, parse_number(taken).value_or(0));
      }
      return slowest;
    }));
  }
  return seconds;
}

}  // namespace droves::bench
