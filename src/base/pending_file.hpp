#pragma once

#include <filesystem>
#include <string_view>

namespace droves {

/// A file that gets its name only once it is whole and on the disk. Failures throw std::runtime_error.
class PendingFile {
 public:
  /// Whether `name` is one that a file has until then. Each writer has its own, so that several do not disturb each
  /// other.
  static bool is_pending(std::string_view name, std::string_view final_name);

  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  /// Removes what was not committed.
  ~PendingFile();

  /// Throws InputError unless such a file can be made.
  static void expect_writable(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(std::string_view text);
  /// Has the disk begin on what is written, so that `close` waits less.
  void start_flushing() const;
  /// Ends the writing, which is when a full disk may first show.
  void close();
  /// Gives a closed file its name, in place of any older file.
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path partial_path_;
  int descriptor_;
  bool is_committed_ = false;
};

void write_whole_file(const std::filesystem::path& path, std::string_view text);

}  // namespace droves
