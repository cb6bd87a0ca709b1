#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/load_log.hpp"
#include "scene/sampling.hpp"
#include "simulator/study_batch.hpp"
#include "study/hooks.hpp"
#include "study/plan.hpp"
#include "study/studied.hpp"

namespace droves::study {

/// Of the result folder as a whole. It rises when a key or a column changes its meaning, not when one is added.
inline constexpr int format_version = 2;

struct ConfigSource {
  std::filesystem::path file{};
  std::optional<std::string> text{};  ///< in the place of a file; its paths start at the working folder
  std::vector<std::string> overrides{};
};

/// All that a study's results depend on, besides droves and the device.
struct Inputs {
  std::string title;
  InputFile config_file;         ///< without a path for a text
  std::filesystem::path folder;  ///< where the config's paths start
  std::string config;            ///< with the overrides applied
  std::vector<InputFile> files;
  std::string given_controller;
  std::vector<std::string> overrides{};  ///< for the report; `config` has their effect
  std::filesystem::path exact_folder{};  ///< `folder` with any bytes that JSON cannot hold; not stored
};

struct Loaded {
  Config config;
  Inputs inputs;
};

/// Throws InputError.
Loaded load(const ConfigSource& source, const Hooks& hooks);

/// What `run.json` holds: enough to tell whether two studies are the same, and to make the results from chunks.
struct Manifest {
  int format = format_version;  ///< that of the droves which began the study
  std::string droves_version;
  std::string device;
  Precision precision = Precision::f32;
  std::string device_kind;
  std::int64_t worlds = 0;
  std::uint64_t seed = 0;
  std::int64_t steps = 0;
  double timestep = 0;
  std::optional<std::int64_t> replayed_world;
  Inputs inputs;
  scene::Sampling sampling;
  std::vector<ResultColumn> columns;
  std::vector<std::string> trajectory_names;  ///< none if nothing is recorded
  std::vector<std::string> warnings;
  std::string libraries{};  ///< those that the controller's bits depend on, with their versions
  Studied studied{};

  [[nodiscard]] bool is_search() const { return sampling.method == scene::Sampling::Method::rare && !replayed_world; }
  [[nodiscard]] bool counts_unsettled_steps() const { return format > 1; }

  /// The worlds that the folder is to hold. A search may end with fewer.
  [[nodiscard]] WorldRange rows() const {
    return replayed_world ? WorldRange{*replayed_world, 1} : WorldRange{0, worlds};
  }
};

Manifest describe_study(const Loaded& loaded, const StudyBatch& batch, std::optional<std::int64_t> replayed_world = {});

std::string manifest_text(const Manifest& manifest);
/// Throws InputError.
Manifest read_manifest(const std::filesystem::path& file);

/// The first way in which `now` differs from `then`, in words, or nothing if they give the same results.
std::optional<std::string> difference(const Inputs& then, const Inputs& now);
std::optional<std::string> difference(const Manifest& then, const Manifest& now);
/// The same, whatever their numbers of worlds.
std::optional<std::string> difference_but_for_worlds(Manifest then, const Manifest& now);

}  // namespace droves::study
