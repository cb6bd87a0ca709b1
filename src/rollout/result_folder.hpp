#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace droves::rollout {

/// A file that gets its name only once it is whole. Failures throw std::runtime_error.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  /// Removes what was not committed.
  ~PendingFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(std::string_view text);
  /// Ends the writing, which is when a full disk may first show.
  void close();
  /// Gives a closed file its name, in place of any older file.
  void commit();

 private:
  void check() const;

  std::filesystem::path path_;
  std::filesystem::path partial_path_;
  std::ofstream stream_;
};

inline constexpr std::string_view worlds_file_name = "worlds.csv";
inline constexpr std::string_view summary_file_name = "summary.json";

/// Creates `folder` if need be, and throws InputError unless results can be written there.
void prepare_result_folder(const std::filesystem::path& folder, bool overwrite);

/// Puts both files in place, such that a summary always belongs to the rows beside it.
void commit_results(PendingFile& worlds, PendingFile& summary);

}  // namespace droves::rollout
