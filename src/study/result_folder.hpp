#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "study/folder_lock.hpp"
#include "study/hooks.hpp"
#include "study/manifest.hpp"

namespace droves::study {

namespace file_name {
inline constexpr std::string_view manifest = "run.json";  ///< the first to be written
inline constexpr std::string_view config = "resolved.yaml";
inline constexpr std::string_view worlds = "worlds.csv";
inline constexpr std::string_view hashes = "hashes.bin";
inline constexpr std::string_view trajectories = "trajectories.csv";
inline constexpr std::string_view lineage = "lineage.bin";  ///< of a search
inline constexpr std::string_view report = "report.html";
inline constexpr std::string_view summary = "summary.json";   ///< the last to be written, and the first to be removed
inline constexpr std::string_view replay_prefix = "replay-";  ///< of the folders that the report's commands write
inline constexpr std::string_view next = ".next";  ///< the folder in which a finished study's successor is made
}  // namespace file_name

/// What to do with a folder that has results, finished or not.
enum class IfUsed {
  refuse,
  resume,
  overwrite,
  grow,  ///< as `resume`, but a finished study may get more worlds
};

/// Throws InputError unless the folder holds a study.
Manifest manifest_in(const std::filesystem::path& folder);
bool is_finished(const std::filesystem::path& folder);
/// Where a folder has the study that was begun last.
std::filesystem::path newest_in(const std::filesystem::path& folder);

/// A folder that is ready for a study's results, and that no other process writes the same worlds to. A finished study
/// stays in it until the one that is to replace it has finished too.
class ResultFolder {
 public:
  /// Creates it if need be. `shard` is this process's part, if others do the rest. Throws InputError, and has then
  /// changed nothing.
  ResultFolder(std::filesystem::path path, Manifest wanted, IfUsed if_used, std::optional<WorldRange> shard,
               const Hooks& hooks);

  /// Where the results will be in the end.
  [[nodiscard]] const std::filesystem::path& home() const { return home_; }
  /// Where they are written.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The study in `home` whose worlds are the first of this one, if it grows.
  [[nodiscard]] const std::optional<Manifest>& grows_from() const { return grows_from_; }
  /// The one that was wanted, or the one of the same study that the folder had.
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  void remove_chunks() const;
  /// Puts a finished successor in its predecessor's place. If that is cut short, opening the folder completes it.
  void move_home() const;

 private:
  /// Whether the work goes into `next`, because `home` has a finished study.
  bool needs_next(IfUsed if_used, bool is_shard);
  [[nodiscard]] std::optional<Manifest> stored_manifest(IfUsed if_used) const;
  /// The names that this study, and the one before it, give to results.
  [[nodiscard]] std::vector<std::string_view> result_names(const std::optional<Manifest>& stored) const;
  void resume(const Manifest& stored);
  void join(const Manifest& stored, IfUsed if_used, WorldRange shard);
  void start(const std::optional<Manifest>& stored);

  std::filesystem::path home_;
  std::filesystem::path path_;
  Manifest manifest_;
  std::optional<Manifest> grows_from_;
  FolderLock lock_;
};

}  // namespace droves::study
