#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace droves {

namespace scene {
struct Scene;
}

/// A checked config with the robots that it names. Cheap to copy. Loading throws InputError.
class Config {
 public:
  /// Each override is `KEY=VALUE`, as for `--set`.
  static Config from_file(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});
  /// YAML or JSON text; the paths in it are relative to `folder`.
  static Config from_text(const std::string& text, const std::filesystem::path& folder = ".",
                          const std::vector<std::string>& overrides = {});

  /// A copy with more overrides, all under `task` or `randomize`. No file is read again.
  [[nodiscard]] Config changed(const std::vector<std::string>& overrides) const;

  /// A copy whose worlds are those of `droves run`. On tiles of terrain, each has the drawn sample `terrain.tile`.
  [[nodiscard]] Config as_study() const;
  /// A copy whose worlds are those of `droves fit`. This reads the recordings.
  [[nodiscard]] Config as_fit() const;

  [[nodiscard]] std::int64_t worlds() const;
  [[nodiscard]] std::uint64_t seed() const;
  [[nodiscard]] double duration() const;  ///< [s]
  [[nodiscard]] double timestep() const;  ///< [s]
  /// The fewest steps that cover the duration. Throws InputError if they are absurdly many.
  [[nodiscard]] std::int64_t steps() const;
  /// Steps between two actions of `control`.
  [[nodiscard]] int control_period() const;
  /// The keys that were given, with the overrides applied, but without defaults.
  [[nodiscard]] std::string json() const;
  /// Where its relative paths start.
  [[nodiscard]] const std::filesystem::path& folder() const;
  /// What was accepted with a doubt, one message for each.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// The description behind it, for the library's own use.
  [[nodiscard]] const scene::Scene& scene() const { return *scene_; }

 private:
  explicit Config(scene::Scene scene);
  std::shared_ptr<const scene::Scene> scene_;
};

}  // namespace droves
