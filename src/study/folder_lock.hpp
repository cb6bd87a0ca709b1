#pragma once

#include <filesystem>

#include "study/plan.hpp"

namespace droves::study {

/// Tells when two processes are about to write the same worlds to one folder, so that the second can be refused. These
/// are locks on bytes of a hidden file, which the system frees however a process ends. On some file systems they hold
/// only within a node, so nothing but that refusal may depend on them.
class FolderLock {
 public:
  /// Throws InputError if the folder cannot be written.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// The last to leave removes the file.
  ~FolderLock();

  /// False on a file system without locks, where all claims succeed.
  [[nodiscard]] bool works() const { return works_; }
  /// False if another process holds any of these worlds.
  bool claim(WorldRange worlds);
  /// Whether another process holds any worlds.
  [[nodiscard]] bool is_shared() const;

 private:
  bool set(int command, short type, std::int64_t start, std::int64_t length);

  std::filesystem::path file_;
  int descriptor_ = -1;
  bool works_ = true;
};

}  // namespace droves::study
