#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "study/results.hpp"

// The commands that make a result folder. Each throws InputError before it changes anything.
namespace droves::study {

/// How narrow the interval of the failure rate is to become.
struct Precise {
  double width = 0;
  bool is_relative = false;  ///< to the rate

  /// From `0.01`, or `20%` of the rate. Throws InputError, which names the `option`.
  static Precise parse(const std::string& text, const std::string& option);
};

struct RunSettings {
  ConfigSource source;
  Options options;  ///< its `worlds` and `seed` become overrides of the config
  std::filesystem::path folder;
  IfUsed if_used = IfUsed::refuse;
  std::optional<std::int64_t> chunk{};    ///< default: sized to the device
  std::optional<Shard> shard{};           ///< with one, the process works alone even under a launcher
  std::optional<Precise> until{};         ///< the study grows until then,
  std::int64_t most_worlds = 10'000'000;  ///< or until it has so many
};

/// Simulates the config's worlds, or those of a shard. Under `mpirun` or `srun`, all ranks call it and share the work.
Outcome run(const RunSettings& settings, const Hooks& hooks);

struct MergeSettings {
  std::vector<std::filesystem::path> shards;  ///< folders
  std::filesystem::path folder;               ///< may be one of them
  bool overwrite = false;
  int threads = 0;
};

/// Makes the results of a study from the chunks of its shards.
Outcome merge(const MergeSettings& settings, const Hooks& hooks);

struct CompareSettings {
  std::filesystem::path a, b;  ///< finished studies
  std::filesystem::path folder;
  bool overwrite = false;
  int threads = 0;
};

/// Holds two studies on the same draws against each other, world by world.
Outcome compare(const CompareSettings& settings, const Hooks& hooks);

struct ReplaySettings {
  std::filesystem::path run;
  std::int64_t world = 0;
  std::filesystem::path folder;
  bool overwrite = false;
  std::string device = "auto";  ///< which here means the study's kind, if there is one
};

/// Simulates one world of a finished study again, and records every step. If it ends in another state than it did, this
/// throws std::runtime_error after writing the files.
Outcome replay(const ReplaySettings& settings, const Hooks& hooks);

/// The source with the options' `worlds` and `seed` as its last overrides.
ConfigSource with_batch(ConfigSource source, const Options& options);
/// For chunks of up to `worlds`, with the controller that the hooks make.
StudyBatch make_batch(const Config& config, Options options, std::int64_t worlds, const Hooks& hooks,
                      bool record_everything = false);
/// Loads a config, and tells the hooks if it needs Python.
Loaded load_study(const ConfigSource& source, const Hooks& hooks);

}  // namespace droves::study
